#include "web/api.h"

#include <fmt/format.h>

#include "runtime/clock.h"
#include "runtime/failure.h"
#include "runtime/log.h"
#include "web/access_routes.h"
#include "web/dashboard.h"
#include "web/secrets.h"
#include "web/triage_routes.h"
#include "web/user_routes.h"

namespace weft::web {
namespace {

/// For all but a batch, which has the server's own limit.
constexpr std::size_t kLargestBody = 1 << 20;

/// Nothing inline, nothing from elsewhere, and in nobody's frame.
constexpr const char* kPagePolicy =
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'";

const Route& dashboard_route() {
  static const Route kRoute{"GET", "/", Permission::kNone,
                            [](const Request& request, auto&&) {
                              Response file = get_dashboard_file(request);
                              file.headers.emplace_back("Content-Security-Policy", kPagePolicy);
                              return file;
                            },
                            Lane::kMemory};
  return kRoute;
}

const Route& missing_route() {
  static const Route kRoute{
      "", "none", Permission::kRead, [](auto&&...) -> Response {
        throw HttpError(404, "there is no such route; " + kApiPrefix + "/openapi.json lists them");
      }};
  return kRoute;
}

/// Puts the path's parameters in `arguments`, unless that is null.
bool match(std::string_view pattern, const Request& request, Fields* arguments = nullptr) {
  for (const std::string& segment : request.path) {
    if (pattern.empty() || segment.empty()) return false;
    const std::string_view wanted = pattern.substr(1, pattern.find('/', 1) - 1);
    pattern.remove_prefix(1 + wanted.size());
    if (!wanted.starts_with('{')) {
      if (wanted != segment) return false;
    } else if (arguments != nullptr) {
      (*arguments)[std::string{wanted.substr(1, wanted.size() - 2)}] = segment;
    }
  }
  return pattern.empty();
}

/// Call it inside a catch block.
Response response_to_exception(const Request& request) try {
  throw;
} catch (const HttpError& error) {
  return error_response(error.status(), error.what());
} catch (const Unavailable& error) {
  return error_response(503, error.what());
} catch (const std::exception& error) {
  log::write(log::Level::kError,
             without_secrets(fmt::format("{} /{} failed: {}", request.method,
                                         fmt::join(request.path, "/"), error.what())));
  return error_response(500, "the request failed; weftd's log says why");
}

/// Ends with the token or the session that opened it.
class RevocableStream : public Stream {
 public:
  RevocableStream(std::shared_ptr<Stream> stream, const Access& access, Caller caller)
      : stream_(std::move(stream)), access_(access), caller_(std::move(caller)) {}

  std::shared_ptr<const std::string> next() override {
    if (!access_.still_admits(caller_, now())) throw HttpError(401, "the caller is signed out");
    return stream_->next();
  }

 private:
  std::shared_ptr<Stream> stream_;
  const Access& access_;
  Caller caller_;
};

}  // namespace

Api::Api(Sources sources, Access& access, JobOwners& owners)
    : sources_(sources), access_(access), owners_(owners), feed_(sources.fabrics) {
  for (const auto part :
       {fabric_routes, health_routes, job_routes, label_routes, search_routes, triage_routes})
    add(part(sources_));
  add(access_routes(access_));
  add_service_routes();
}

void Api::add(const RouteList& routes) {
  routes_.insert(routes_.end(), routes.begin(), routes.end());
}

void Api::add_service_routes() {
  const auto add = [this](const char* method, std::string path, Permission permission,
                          decltype(Route::answer) answer) {
    routes_.push_back(from_memory({method, std::move(path), permission, std::move(answer)}));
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
}

const Route& Api::route_for(const Request& request) const {
  const std::string method = request.method == "HEAD" ? "GET" : request.method;
  std::vector<std::string_view> other_methods;
  for (const Route& route : routes_) {
    if (!match(route.pattern, request)) continue;
    if (route.method == method) return route;
    other_methods.push_back(route.method);
  }
  if (!other_methods.empty()) {
    throw HttpError(405, fmt::format("this route takes {}", fmt::join(other_methods, " or ")));
  }
  const bool is_api = !request.path.empty() && request.path[0] == "api";
  return method == "GET" && !is_api ? dashboard_route() : missing_route();
}

Caller Api::admit(const Route& route, const Request& request) {
  if (route.permission == Permission::kNone) return {};
  try {
    Caller caller = access_.identify(request, owners_, now());
    require(route.permission, caller, request);
    return caller;
  } catch (const HttpError& refusal) {
    // Every browser asks once before it signs in.
    if (refusal.status() != 401 || !request.header("authorization").empty()) {
      access_.audit().note_refusal(request, route.pattern, refusal);
    }
    throw;
  }
}

Response Api::answer_narrowly(const Route& route, const Request& request, Fields fields,
                              const Caller& caller) try {
  return answer_user(route, request, std::move(fields), caller, owners_);
} catch (const HttpError& refusal) {
  if (refusal.status() == 403) access_.audit().note_refusal(request, route.pattern, refusal);
  throw;
}

Response Api::answer(const Route& route, const Request& request) {
  const Caller caller = admit(route, request);
  Fields fields = request.query;
  if (route.pattern.find('{') != std::string::npos) match(route.pattern, request, &fields);
  const bool is_narrowed = caller.role == Role::kUser && route.permission == Permission::kRead &&
                           &route != &missing_route();
  Response response = is_narrowed ? answer_narrowly(route, request, std::move(fields), caller)
                                  : route.answer(request, Arguments{std::move(fields), &caller});
  if (response.stream) {
    response.stream = std::make_shared<RevocableStream>(response.stream, access_, caller);
  }
  if (route.permission == Permission::kAdminister && route.method != "GET" &&
      response.status < 300) {
    access_.audit().record(request, caller, now());
  }
  return response;
}

bool Api::is_from_user(const Request& request) const try {
  return has_munge_credential(request) ||
         access_.identify(request, owners_, now()).role == Role::kUser;
} catch (const HttpError&) {
  return false;
}

Lane Api::lane_for(const Request& request) const try {
  return request.query.contains("at") ? Lane::kQueries : route_for(request).lane;
} catch (const HttpError&) {
  return Lane::kMemory;  // handle() refuses it.
}

Screening Api::screen(const Request& request) try {
  if (!request.has_body) return {.lane = is_from_user(request) ? Lane::kUsers : lane_for(request)};
  // No user may send a body, and munged must not be asked on this thread.
  if (has_munge_credential(request)) throw HttpError(403, "that takes a token, and not MUNGE");
  const Route& route = route_for(request);
  admit(route, request);
  if (&route == &missing_route()) route.answer(request, Arguments{Fields{}});
  if (route.permission != Permission::kSend && route.permission != Permission::kAdminister) {
    throw HttpError(413, "this route takes no body");
  }
  return {.lane = route.permission == Permission::kSend ? Lane::kUploads : route.lane,
          .largest_body = route.pattern.ends_with("/ingest") ? SIZE_MAX : kLargestBody};
} catch (...) {
  Response refusal = response_to_exception(request);
  metrics_.count_request("none", refusal.status, {});
  return {.refusal = std::move(refusal)};
}

Response Api::handle(const Request& request) {
  const auto started = std::chrono::steady_clock::now();
  const Route* route = &missing_route();
  Response response;
  try {
    route = &route_for(request);
    response = answer(*route, request);
  } catch (...) {
    response = response_to_exception(request);
  }
  metrics_.count_request(route->pattern, response.status,
                         std::chrono::steady_clock::now() - started);
  return response;
}

}  // namespace weft::web
