#include "web/access.h"

#include <fmt/format.h>
#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>

#include <algorithm>
#include <array>
#include <cctype>

namespace weft::web {
namespace {

constexpr std::string_view kCookiePrefix = "weft_session=";
constexpr std::chrono::seconds kSessionLength = std::chrono::days{30};

using Digest = std::array<unsigned char, 32>;

std::string hex(const Digest& bytes) { return fmt::format("{:02x}", fmt::join(bytes, "")); }

/// Takes as long for a near miss as for a wild guess.
bool same_secret(std::string_view a, std::string_view b) {
  return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

std::string_view bearer_token(std::string_view authorization) {
  constexpr std::string_view kScheme = "bearer ";
  const auto lower = [](unsigned char c) { return std::tolower(c); };
  if (!std::ranges::equal(authorization.substr(0, kScheme.size()), kScheme, {}, lower)) return {};
  return authorization.substr(kScheme.size());
}

/// Browsers let any page open a WebSocket to any server, with that server's cookies.
bool is_from_own_page(const Request& request) {
  const std::string_view origin = request.header("origin");
  const auto scheme_end = origin.find("://");
  if (origin.empty() || scheme_end == std::string_view::npos) return origin.empty();
  const std::string_view host = origin.substr(scheme_end + 3);
  return host == request.header("host") || host == request.header("x-forwarded-host");
}

}  // namespace

std::string make_token() {
  Digest random;
  if (RAND_bytes(random.data(), random.size()) != 1) {
    throw std::runtime_error("OpenSSL has no random numbers to make a token from");
  }
  return hex(random);
}

void Access::require(Permission permission, const Request& request, Time now) const {
  if (permission == Permission::kNone) return;
  if (const auto authorization = request.header("authorization"); !authorization.empty()) {
    const std::string_view token = bearer_token(authorization);
    if (same_secret(token, tokens_.admin)) return;
    if (same_secret(token, tokens_.viewer)) {
      if (permission == Permission::kRead || permission == Permission::kSignIn) return;
      throw HttpError(403, "the viewer token can only read; use admin.token");
    }
    if (same_secret(token, tokens_.ingest)) {
      if (permission == Permission::kSend) return;
      throw HttpError(403,
                      "the ingest token can send but not read; use viewer.token or admin.token");
    }
    // Another scheme may be meant for a proxy in front.
    if (!token.empty()) throw HttpError(401, "the token is not one of this server's");
  }
  const auto role = session_role(request, now);
  if (!role) {
    throw HttpError(401,
                    "send 'Authorization: Bearer TOKEN' with a token from weftd's state directory");
  }
  if (!is_from_own_page(request))
    throw HttpError(403, "the request comes from another site's page");
  if (permission == Permission::kRead) return;
  if (permission != Permission::kAdminister)
    throw HttpError(403, "this takes a token, not a session");
  if (role != Role::kAdmin) throw HttpError(403, "sign in with admin.token to change anything");
  if (request.header("origin").empty())
    throw HttpError(403, "a session's change needs an Origin header");
}

Role Access::role(const Request& request, Time now) const {
  const std::string_view token = bearer_token(request.header("authorization"));
  if (token.empty()) return session_role(request, now).value_or(Role::kViewer);
  return same_secret(token, tokens_.admin) ? Role::kAdmin : Role::kViewer;
}

std::string Access::session_cookie(const Request& request, Time now) const {
  const auto expiry = std::chrono::floor<std::chrono::seconds>(now + kSessionLength);
  // With no Path, the browser takes that of the API, behind whatever prefix a proxy adds.
  return fmt::format(
      "{}{}; Max-Age={}; HttpOnly; SameSite=Strict{}", kCookiePrefix,
      session_until(std::to_string(expiry.time_since_epoch().count()), role(request, now)),
      kSessionLength.count(), request.header("x-forwarded-proto") == "https" ? "; Secure" : "");
}

std::string Access::cleared_cookie() { return fmt::format("{}; Max-Age=0", kCookiePrefix); }

std::string Access::session_until(std::string_view expiry, Role role) const {
  Digest signature{};
  const std::string key = tokens_.admin + tokens_.viewer + (role == Role::kAdmin ? "admin" : "");
  const auto* text = reinterpret_cast<const unsigned char*>(expiry.data());
  if (HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), text, expiry.size(),
           signature.data(), nullptr) == nullptr) {
    throw std::runtime_error("OpenSSL cannot sign a session");
  }
  return fmt::format("{}-{}", expiry, hex(signature));
}

std::optional<Role> Access::session_role(const Request& request, Time now) const {
  std::string_view cookies = request.header("cookie");
  for (auto start = cookies.find(kCookiePrefix); start != std::string_view::npos;
       start = cookies.find(kCookiePrefix)) {
    cookies.remove_prefix(start + kCookiePrefix.size());
    const std::string_view session = cookies.substr(0, cookies.find(';'));
    const std::string_view expiry = session.substr(0, session.find('-'));
    for (const Role role : {Role::kViewer, Role::kAdmin}) {
      if (parse_time(expiry) > now && same_secret(session, session_until(expiry, role)))
        return role;
    }
  }
  return std::nullopt;
}

}  // namespace weft::web
