#pragma once

#include <functional>
#include <string>
#include <vector>

#include "web/arguments.h"

// Each part of the API lists its own routes, which openapi.json describes.

namespace weft::web {

inline const std::string kApiPrefix = "/api/v1";

/// What a route asks of its caller.
enum class Permission {
  kNone,
  /// An admin or a viewer; under /metrics, also the metrics role; and a user, but only where
  /// user_routes.cpp says so.
  kRead,
  kSignIn,      ///< A token that may read: a session cannot prolong itself.
  kAdminister,  ///< An admin. What they change goes into the audit log, with the request's body.
  kSend,        ///< An ingest token or an admin's.
};

struct Route {
  std::string method;
  std::string pattern;  ///< A segment such as `{id}` matches anything, and names an argument.
  Permission permission;
  std::function<Response(const Request&, const Arguments&)> answer;
  Lane lane = Lane::kQueries;  ///< Users and senders have their own all the same.
};

using RouteList = std::vector<Route>;

/// A GET below the API's prefix, for admins and viewers. `source` must outlive it.
template <typename Source>
Route query(const char* path, Source& source, Response (*answer)(Source&, const Arguments&)) {
  return {"GET", kApiPrefix + path, Permission::kRead,
          [&source, answer](const Request&, const Arguments& arguments) {
            return answer(source, arguments);
          }};
}

/// The same for a change, which takes an admin.
template <typename Source>
Route change(const char* method, const char* path, Source& source,
             Response (*answer)(Source&, const Arguments&, std::string_view body)) {
  return {method, kApiPrefix + path, Permission::kAdminister,
          [&source, answer](const Request& request, const Arguments& arguments) {
            return answer(source, arguments, request.body);
          }};
}

/// For a route that needs the database only if it is given `at`. It answers even while queries
/// hang.
inline Route from_memory(Route route) {
  route.lane = Lane::kMemory;
  return route;
}

struct Sources;

RouteList fabric_routes(const Sources& sources);
RouteList health_routes(const Sources& sources);
RouteList job_routes(const Sources& sources);
RouteList label_routes(const Sources& sources);
RouteList search_routes(const Sources& sources);

}  // namespace weft::web
