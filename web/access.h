#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "web/audit_log.h"
#include "web/job_owners.h"
#include "web/network.h"
#include "web/routes.h"
#include "web/session_book.h"
#include "web/token_book.h"

namespace weft::web {

/// A proxy that signs people in, and names them in a header.
struct TrustedProxy {
  std::string header;  ///< In lower case.
  std::vector<Network> addresses;
  std::optional<std::string> secret;  ///< What it must send as X-Weft-Proxy-Secret.
  std::vector<std::string> admins;
  std::vector<std::string> viewers;  ///< Everybody else is a user.
};

/// The ways in, besides tokens.
struct SignIn {
  std::optional<TrustedProxy> proxy;
  bool munge = true;
  std::string munge_socket;  ///< Empty for libmunge's default.
};

/// Finds out who a request comes from. Any thread may use it.
class Access {
 public:
  /// Throws Failure.
  Access(const std::filesystem::path& state_directory, SignIn sign_in);

  void reconfigure(SignIn sign_in);

  /// Waits only if the request has_munge_credential(), which it uses up. Throws HttpError or
  /// Unavailable.
  Caller identify(const Request& request, JobOwners& owners, Time now) const;
  /// False once the caller's token or session has been revoked or has run out.
  bool still_admits(const Caller& caller, Time now) const;

  /// These two give values for Set-Cookie.
  std::string open_session(const Request& request, const Caller& caller, Time now);
  std::string close_session(const Request& request);

  TokenBook& tokens() { return tokens_; }
  AuditLog& audit() { return audit_; }

 private:
  std::shared_ptr<const SignIn> sign_in() const;
  std::optional<Caller> by_token(std::string hash, Time now) const;
  std::optional<Caller> by_session(const Request& request, Time now) const;
  std::optional<Caller> by_proxy(const Request& request) const;
  Caller by_munge(std::string_view credential, JobOwners& owners) const;

  TokenBook tokens_;
  SessionBook sessions_;
  AuditLog audit_;
  mutable std::mutex mutex_;  ///< For sign_in_.
  std::shared_ptr<const SignIn> sign_in_;
};

bool has_munge_credential(const Request& request);

/// Throws HttpError 403. For a user, reading is narrowed further by web/user_routes.h.
void require(Permission permission, const Caller& caller, const Request& request);

}  // namespace weft::web
