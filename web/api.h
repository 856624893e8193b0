#pragma once

#include "runtime/embedded_file.h"
#include "web/access.h"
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
  Api(Sources sources, Access& access, JobOwners& owners);

  /// Before the first request only.
  void add(const RouteList& routes);
  const Metrics& metrics() const { return metrics_; }

  Screening screen(const Request& request) override;
  Response handle(const Request& request) override;

 private:
  void add_service_routes();
  /// Throws HttpError 405.
  const Route& route_for(const Request& request) const;
  /// Throws HttpError unless the caller has the route's permission.
  Caller admit(const Route& route, const Request& request);
  /// For the role user.
  Response answer_narrowly(const Route& route, const Request& request, Fields fields,
                           const Caller& caller);
  Response answer(const Route& route, const Request& request);
  bool is_from_user(const Request& request) const;
  Lane lane_for(const Request& request) const;

  Sources sources_;
  Access& access_;
  JobOwners& owners_;
  LiveFeed feed_;
  Metrics metrics_;
  RouteList routes_;
};

}  // namespace weft::web
