#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/time.h"
#include "web/http.h"

namespace weft::web {

/// What a route asks of its caller.
enum class Permission {
  kNone,
  kRead,        ///< The viewer or admin token, or a browser's session.
  kSignIn,      ///< The viewer or admin token: a session cannot prolong itself.
  kAdminister,  ///< The admin token, or a session that was opened with it.
  kSend,        ///< The ingest token or the admin token.
};

enum class Role { kViewer, kAdmin };

struct Tokens {
  std::string admin;
  std::string viewer;
  std::string ingest;
};

/// A new random token.
std::string make_token();

/// Decides who may do what.
class Access {
 public:
  explicit Access(Tokens tokens) : tokens_(std::move(tokens)) {}

  /// Throws HttpError 401 or 403.
  void require(Permission permission, const Request& request, Time now) const;

  /// Of a caller who may read.
  Role role(const Request& request, Time now) const;

  /// Values for Set-Cookie. The cookie is not the token, because browsers also send a cookie to
  /// every other port of its host. It cannot send batches, it expires, and a new admin or viewer
  /// token voids it.
  std::string session_cookie(const Request& request, Time now) const;
  static std::string cleared_cookie();

 private:
  std::string session_until(std::string_view expiry, Role role) const;
  std::optional<Role> session_role(const Request& request, Time now) const;

  Tokens tokens_;
};

}  // namespace weft::web
