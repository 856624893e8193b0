#include "web/access_routes.h"

#include <algorithm>
#include <cctype>

#include "runtime/clock.h"
#include "web/json.h"

namespace weft::web {
namespace {

Response setting_cookie(std::string cookie) {
  return {.status = 204, .headers = {{"Set-Cookie", std::move(cookie)}}};
}

Response get_session(Access& /*access*/, const Arguments& arguments) {
  const Caller& caller = arguments.caller();
  return json_response({{"role", to_string(caller.role)},
                        {"name", caller.name},
                        {"user", null_if_empty(caller.user)},
                        {"via", to_string(caller.via)}});
}

json::object token_json(const Token& token) {
  return {{"name", token.name},
          {"role", to_string(token.role)},
          {"user", null_if_empty(token.user)},
          {"created", to_json(token.created)},
          {"created_by", null_if_empty(token.created_by)},
          {"expires", to_json(token.expires)},
          {"file", token.in_file}};
}

Response list_tokens(Access& access, const Arguments& /*arguments*/) {
  json::array tokens;
  for (const Token& token : access.tokens().all()) tokens.push_back(token_json(token));
  return json_response({{"tokens", std::move(tokens)}});
}

bool is_token_name(const std::string& name) {
  // One short of a secret, so that none can be given as a name by mistake.
  constexpr std::size_t kLongest = 63;
  const auto is_allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view{"._@-"}.find(char(c)) != std::string_view::npos;
  };
  return name.size() <= kLongest && std::isalnum(static_cast<unsigned char>(name[0])) != 0 &&
         std::ranges::all_of(name, is_allowed);
}

Token token_in(std::string_view body) {
  const auto fields = Arguments::in_body(body, {"name", "role", "user", "expires"});
  const auto role = parse_role(fields.required("role"));
  if (!role) fields.reject("role", "admin, viewer, metrics, ingest or user");
  Token token{.name = fields.required("name"),
              .role = *role,
              .user = fields.line("user", 255).value_or(""),
              .created = now(),
              .expires = fields.time("expires")};
  if (!is_token_name(token.name)) {
    fields.reject("name", "a letter or digit and then up to 62 more, or any of . _ @ -");
  }
  if (token.user.empty() == (token.role == Role::kUser)) {
    throw HttpError(400, "a token of the role user needs a 'user', and no other takes one");
  }
  if (token.expires && token.expires <= token.created) fields.reject("expires", "a time to come");
  return token;
}

Response create_token(Access& access, const Arguments& arguments, std::string_view body) {
  Token token = token_in(body);
  token.created_by = arguments.caller().name;
  const std::string secret = access.tokens().add(token);
  json::object reply = token_json(token);
  reply["token"] = secret;
  Response response = json_response(reply);
  response.status = 201;
  return response;
}

Response revoke_token(Access& access, const Arguments& arguments, std::string_view /*body*/) {
  access.tokens().revoke(arguments.required("name"));
  return {.status = 204};
}

Response list_changes(Access& access, const Arguments& arguments) {
  return access.audit().changes(arguments.range(),
                                arguments.number("limit", 1, 10'000).value_or(100));
}

Route for_admins(Route route) {
  route.permission = Permission::kAdminister;
  return route;
}

}  // namespace

RouteList access_routes(Access& access) {
  RouteList routes{
      query("/session", access, get_session),
      {"POST", kApiPrefix + "/session", Permission::kSignIn,
       [&access](const Request& request, const Arguments& arguments) {
         return setting_cookie(access.open_session(request, arguments.caller(), now()));
       }},
      {"DELETE", kApiPrefix + "/session", Permission::kNone,
       [&access](const Request& request, const Arguments&) {
         return setting_cookie(access.close_session(request));
       }},
      for_admins(query("/tokens", access, list_tokens)),
      change("POST", "/tokens", access, create_token),
      change("DELETE", "/tokens/{name}", access, revoke_token),
      for_admins(query("/audit", access, list_changes)),
  };
  std::ranges::transform(routes, routes.begin(), from_memory);
  return routes;
}

}  // namespace weft::web
