#include "web/lease_routes.h"

#include "model/records.h"

namespace weft::web {
namespace {

Response post_lease(LeaseDesk& desk, const Arguments& path, const Arguments& body) {
  const std::string fabric = path.required("fabric");
  if (!is_fabric_name(fabric)) path.reject("fabric", "a fabric's name");
  const auto sender = body.line("sender", 64);
  if (!sender) body.reject("sender", "the id in the collector's batches");
  const auto patience = body.duration("patience");
  if (patience < std::chrono::seconds{2}) body.reject("patience", "a duration of 2s or more");
  const bool active = desk.lease(fabric, *sender, *patience);
  return {.content_type = "application/json",
          .body = active ? R"({"active":true})" : R"({"active":false})"};
}

}  // namespace

RouteList lease_routes(LeaseDesk& desk) {
  return {{"POST", kApiPrefix + "/fabrics/{fabric}/lease", Permission::kSend,
           [&desk](const Request& request, const Arguments& path) {
             return post_lease(desk, path,
                               Arguments::in_body(request.body, {"sender", "patience"}));
           }}};
}

}  // namespace weft::web
