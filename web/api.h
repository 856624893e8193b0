#pragma once

#include "runtime/embedded_file.h"
#include "web/live_feed.h"
#include "web/metrics.h"
#include "web/routes.h"
#include "web/sources.h"

namespace weft::web {

/// openapi.json, alone.
EmbeddedFiles api_files();

/// Everything that weftd serves: finds the route, checks the caller, and turns errors into replies.
class Api : public Handler {
 public:
  Api(Sources sources, Tokens tokens);

  /// Before the first request only.
  void add(const RouteList& routes);
  const Metrics& metrics() const { return metrics_; }

  std::optional<Response> screen(const Request& request) override;
  Response handle(const Request& request) override;

 private:
  struct Match {
    const Route* route;
    Fields arguments;
  };

  void add_service_routes();
  /// Throws HttpError unless the request has a route and the right to use it.
  Match admit(const Request& request) const;

  Sources sources_;
  Access access_;
  LiveFeed feed_;
  Metrics metrics_;
  RouteList routes_;
  Route dashboard_;
};

}  // namespace weft::web
