#include "web/access.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "model/text.h"
#include "runtime/failure.h"
#include "runtime/munge.h"
#include "web/secrets.h"

namespace weft::web {
namespace {

constexpr std::string_view kCookiePrefix = "weft_session=";

/// What follows the scheme, which is given in lower case and with its space.
std::string_view credential_for(std::string_view scheme, const Request& request) {
  const std::string_view authorization = request.header("authorization");
  const auto lower = [](unsigned char c) { return std::tolower(c); };
  if (!std::ranges::equal(authorization.substr(0, scheme.size()), scheme, {}, lower)) return {};
  return authorization.substr(scheme.size());
}

/// Their hashes. There may be several, since every weftd on a host gets the others' cookies.
std::vector<std::string> sessions_in(const Request& request) {
  constexpr std::size_t kMostTried = 8;
  std::vector<std::string> sessions;
  std::string_view cookies = request.header("cookie");
  for (auto start = cookies.find(kCookiePrefix);
       start != std::string_view::npos && sessions.size() < kMostTried;
       start = cookies.find(kCookiePrefix)) {
    cookies.remove_prefix(start + kCookiePrefix.size());
    sessions.push_back(hash_of(cookies.substr(0, cookies.find(';'))));
  }
  return sessions;
}

bool is_encrypted(const Request& request) {
  return request.encrypted || request.header("x-forwarded-proto").starts_with("https");
}

/// Browsers let any page open a WebSocket or post a form to any server, with that server's cookies.
void require_own_page(const Request& request) {
  const std::string_view origin = request.header("origin");
  if (origin.empty()) return;
  const auto scheme_end = origin.find("://");
  if (scheme_end != std::string_view::npos) {
    const std::string_view host = origin.substr(scheme_end + 3);
    const std::string_view forwarded = request.header("x-forwarded-host");
    const bool same_host = !host.empty() && (host == request.header("host") ||
                                             host == forwarded.substr(0, forwarded.find(',')));
    if (same_host && (origin.starts_with("https://") || !is_encrypted(request))) return;
  }
  throw HttpError(403, "the request comes from another site's page");
}

/// Why not; empty if they may.
std::string_view objection(Permission permission, const Caller& caller, const Request& request) {
  if (caller.role == Role::kIngest && permission != Permission::kSend) {
    return "the ingest token can send but not read; use viewer.token or admin.token";
  }
  if (caller.role == Role::kMetrics) {
    const bool scrapes = permission == Permission::kRead && request.path.at(0) == "metrics";
    return scrapes ? "" : "a metrics token can only read /metrics; use viewer.token or admin.token";
  }
  switch (permission) {
    case Permission::kNone:
    case Permission::kRead:
      return "";
    case Permission::kSignIn:
      return caller.via == Via::kToken ? "" : "signing in takes a token";
    case Permission::kSend:
      if (caller.via != Via::kToken) return "sending takes a token; use ingest.token";
      if (caller.role == Role::kAdmin || caller.role == Role::kIngest) return "";
      return "this token can only read; use ingest.token";
    case Permission::kAdminister:
      break;
  }
  if (caller.role != Role::kAdmin) return "only an admin may do that; use admin.token";
  const bool changes = request.method != "GET" && request.method != "HEAD";
  if (changes && caller.via != Via::kToken && request.header("origin").empty()) {
    return "a browser's change needs an Origin header";
  }
  return "";
}

}  // namespace

bool has_munge_credential(const Request& request) {
  return !credential_for("munge ", request).empty();
}

void require(Permission permission, const Caller& caller, const Request& request) {
  require_own_page(request);
  const std::string_view why_not = objection(permission, caller, request);
  if (!why_not.empty()) throw HttpError(403, std::string{why_not});
}

Access::Access(const std::filesystem::path& state_directory, SignIn sign_in)
    : tokens_(state_directory), sessions_(state_directory), audit_(state_directory) {
  reconfigure(std::move(sign_in));
}

void Access::reconfigure(SignIn sign_in) {
  const std::lock_guard lock{mutex_};
  sign_in_ = std::make_shared<const SignIn>(std::move(sign_in));
}

std::shared_ptr<const SignIn> Access::sign_in() const {
  const std::lock_guard lock{mutex_};
  return sign_in_;
}

Caller Access::identify(const Request& request, JobOwners& owners, Time now) const {
  if (const auto secret = credential_for("bearer ", request); !secret.empty()) {
    if (auto caller = by_token(hash_of(secret), now)) return std::move(*caller);
    throw HttpError(401,
                    "the token is unknown, revoked or expired; get a current one from an admin");
  }
  if (const auto credential = credential_for("munge ", request); !credential.empty()) {
    return by_munge(credential, owners);
  }
  // Another scheme may be meant for a proxy in front.
  if (auto caller = by_session(request, now)) return std::move(*caller);
  if (auto caller = by_proxy(request)) return std::move(*caller);
  throw HttpError(401, "send 'Authorization: Bearer TOKEN' with one of weftd's tokens");
}

bool Access::still_admits(const Caller& caller, Time now) const {
  return (caller.token.empty() || by_token(caller.token, now)) &&
         (caller.session.empty() || sessions_.token_of(caller.session, now));
}

std::optional<Caller> Access::by_token(std::string hash, Time now) const {
  const auto token = tokens_.find(hash);
  if (!token || token->expires.value_or(kLatestTime) <= now) return std::nullopt;
  return Caller{token->role, Via::kToken, token->name, token->user, std::move(hash)};
}

std::optional<Caller> Access::by_session(const Request& request, Time now) const {
  for (std::string& session : sessions_in(request)) {
    const auto token = sessions_.token_of(session, now);
    auto caller = token ? by_token(*token, now) : std::nullopt;
    if (!caller) continue;
    caller->via = Via::kSession;
    caller->session = std::move(session);
    return caller;
  }
  return std::nullopt;
}

std::optional<Caller> Access::by_proxy(const Request& request) const {
  constexpr std::size_t kLongestName = 255;
  const auto ways = sign_in();
  if (!ways->proxy) return std::nullopt;
  const TrustedProxy& proxy = *ways->proxy;
  const std::string name{request.header(proxy.header)};
  if (name.empty()) return std::nullopt;
  if (!is_within(request.peer, proxy.addresses)) {
    throw HttpError(401, fmt::format("{} is not among the trusted proxies", request.peer));
  }
  if (proxy.secret && hash_of(request.header("x-weft-proxy-secret")) != hash_of(*proxy.secret)) {
    throw HttpError(401, "the proxy's X-Weft-Proxy-Secret is missing or wrong");
  }
  // A comma means that the proxy added its header to one that the client sent.
  if (name.size() > kLongestName || name.find(',') != std::string::npos ||
      valid_text(name) != name) {
    throw HttpError(401, fmt::format("the proxy's {} must hold one user's name", proxy.header));
  }
  if (std::ranges::count(proxy.admins, name) > 0) return Caller{Role::kAdmin, Via::kProxy, name};
  if (std::ranges::count(proxy.viewers, name) > 0) return Caller{Role::kViewer, Via::kProxy, name};
  return Caller{Role::kUser, Via::kProxy, name, name};
}

Caller Access::by_munge(std::string_view credential, JobOwners& owners) const try {
  const auto ways = sign_in();
  if (!ways->munge) throw HttpError(401, "this weftd takes no MUNGE credentials; use a token");
  // Never more than a user, because root on any node can make anybody's credential.
  const std::string name =
      owners.user_with(munge::uid_in(std::string{credential}, ways->munge_socket));
  return {Role::kUser, Via::kMunge, name, name};
} catch (const munge::BadCredential& cause) {
  throw HttpError(401, fmt::format("the MUNGE credential is refused: {}", cause.what()));
} catch (const munge::Absent& cause) {
  throw HttpError(503,
                  fmt::format("weftd cannot ask its host's munged who you are: {}", cause.what()));
}

std::string Access::open_session(const Request& request, const Caller& caller, Time now) {
  // With no Path, the browser takes that of the API, behind whatever prefix a proxy adds.
  return fmt::format("{}{}; Max-Age={}; HttpOnly; SameSite=Strict{}", kCookiePrefix,
                     sessions_.open(caller.token, now), kSessionLength.count(),
                     is_encrypted(request) ? "; Secure" : "");
}

std::string Access::close_session(const Request& request) {
  require_own_page(request);
  for (const std::string& session : sessions_in(request)) sessions_.close(session);
  return fmt::format("{}; Max-Age=0", kCookiePrefix);
}

}  // namespace weft::web
