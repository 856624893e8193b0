#pragma once

#include <functional>
#include <string>
#include <vector>

#include "runtime/embedded_file.h"
#include "web/access.h"
#include "web/arguments.h"
#include "web/live_feed.h"
#include "web/metrics.h"
#include "web/sources.h"

namespace weft::web {

/// openapi.json, alone.
EmbeddedFiles api_files();

/// Everything that weftd serves: finds the route, checks the caller, and turns errors into replies.
class Api : public Handler {
 public:
  Api(Sources sources, Tokens tokens);

  std::optional<Response> screen(const Request& request) override;
  Response handle(const Request& request) override;

 private:
  struct Route {
    std::string method;
    std::string pattern;  ///< A segment such as `{id}` matches anything, and names an argument.
    Permission permission;
    std::function<Response(const Request&, const Arguments&)> answer;
  };

  struct Match {
    const Route* route;
    Fields arguments;
  };

  void add_query_routes();
  void add_service_routes();
  /// Throws HttpError unless the request has a route and the right to use it.
  Match admit(const Request& request) const;

  Sources sources_;
  Access access_;
  LiveFeed feed_;
  Metrics metrics_;
  std::vector<Route> routes_;
  Route dashboard_;
};

}  // namespace weft::web
