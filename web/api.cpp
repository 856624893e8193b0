#include "web/api.h"

#include <fmt/format.h>

#include "runtime/clock.h"
#include "runtime/failure.h"
#include "runtime/log.h"
#include "web/dashboard.h"
#include "web/triage_routes.h"

namespace weft::web {
namespace {

/// The query's parameters and, over them, the path's. Empty if the path does not fit.
std::optional<Fields> match(std::string_view pattern, const Request& request) {
  Fields arguments;
  for (const std::string& segment : request.path) {
    if (pattern.empty() || segment.empty()) return std::nullopt;
    const std::string_view wanted = pattern.substr(1, pattern.find('/', 1) - 1);
    pattern.remove_prefix(1 + wanted.size());
    if (wanted.starts_with('{')) {
      arguments.emplace(wanted.substr(1, wanted.size() - 2), segment);
    } else if (wanted != segment) {
      return std::nullopt;
    }
  }
  if (!pattern.empty()) return std::nullopt;
  arguments.insert(request.query.begin(), request.query.end());
  return arguments;
}

Response no_content(std::vector<std::pair<std::string, std::string>> headers = {}) {
  return {.status = 204, .headers = std::move(headers)};
}

/// Call it inside a catch block.
Response response_to_exception(const Request& request) try {
  throw;
} catch (const HttpError& error) {
  return error_response(error.status(), error.what());
} catch (const Unavailable& error) {
  return error_response(503, error.what());
} catch (const std::exception& error) {
  log::error("{} /{} failed: {}", request.method, fmt::join(request.path, "/"), error.what());
  return error_response(500, "the request failed; weftd's log says why");
}

}  // namespace

Api::Api(Sources sources, Tokens tokens)
    : sources_(sources),
      access_(std::move(tokens)),
      feed_(sources.fabrics),
      dashboard_{"GET", "/", Permission::kNone, [](const Request& request, const Arguments&) {
                   return get_dashboard_file(request);
                 }} {
  for (const auto part :
       {fabric_routes, health_routes, job_routes, label_routes, search_routes, triage_routes})
    add(part(sources_));
  add_service_routes();
}

void Api::add(const RouteList& routes) {
  routes_.insert(routes_.end(), routes.begin(), routes.end());
}

void Api::add_service_routes() {
  const auto add = [this](const char* method, std::string path, Permission permission,
                          decltype(Route::answer) answer) {
    routes_.push_back({method, std::move(path), permission, std::move(answer)});
  };
  add("GET", "/healthz", Permission::kNone,
      [](auto&&...) { return Response{.content_type = "text/plain", .body = "ok\n"}; });
  add("GET", kApiPrefix + "/openapi.json", Permission::kRead, [](auto&&...) {
    return Response{.content_type = "application/json",
                    .body = std::string{api_files()[0].contents}};
  });
  add("GET", kApiPrefix + "/live", Permission::kRead,
      [this](const Request&, const Arguments& arguments) {
        return Response{.stream = feed_.watch(arguments.text("fabric"))};
      });

  add("GET", kApiPrefix + "/session", Permission::kRead,
      [this](const Request& request, const Arguments&) {
        const bool is_admin = access_.role(request, now()) == Role::kAdmin;
        return Response{.content_type = "application/json",
                        .body = is_admin ? R"({"role":"admin"})" : R"({"role":"viewer"})"};
      });
  add("POST", kApiPrefix + "/session", Permission::kSignIn,
      [this](const Request& request, const Arguments&) {
        return no_content({{"Set-Cookie", access_.session_cookie(request, now())}});
      });
  add("DELETE", kApiPrefix + "/session", Permission::kNone,
      [](auto&&...) { return no_content({{"Set-Cookie", Access::cleared_cookie()}}); });
}

Api::Match Api::admit(const Request& request) const {
  const std::string method = request.method == "HEAD" ? "GET" : request.method;
  std::vector<std::string_view> other_methods;
  for (const Route& route : routes_) {
    auto arguments = match(route.pattern, request);
    if (arguments && route.method == method) {
      access_.require(route.permission, request, now());
      return {&route, std::move(*arguments)};
    }
    if (arguments) other_methods.push_back(route.method);
  }
  if (!other_methods.empty()) {
    throw HttpError(405, fmt::format("this route takes {}", fmt::join(other_methods, " or ")));
  }
  const bool is_api = !request.path.empty() && request.path[0] == "api";
  if (method == "GET" && !is_api) return {&dashboard_, {}};
  access_.require(Permission::kRead, request, now());
  throw HttpError(404, "there is no such route; " + kApiPrefix + "/openapi.json lists them");
}

std::optional<Response> Api::screen(const Request& request) try {
  const Permission permission = admit(request).route->permission;
  if (permission == Permission::kSend || permission == Permission::kAdminister) return std::nullopt;
  return error_response(413, "this route takes no body");
} catch (...) {
  Response refusal = response_to_exception(request);
  metrics_.count_request("none", refusal.status, {});
  return refusal;
}

Response Api::handle(const Request& request) {
  const auto started = std::chrono::steady_clock::now();
  std::string pattern = "none";
  Response response;
  try {
    auto [route, arguments] = admit(request);
    pattern = route->pattern;
    response = route->answer(request, Arguments{std::move(arguments)});
  } catch (...) {
    response = response_to_exception(request);
  }
  metrics_.count_request(pattern, response.status, std::chrono::steady_clock::now() - started);
  return response;
}

}  // namespace weft::web
