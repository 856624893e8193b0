#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace weft::web {

/// Roles are stored by name.
enum class Role : std::uint8_t { kAdmin, kViewer, kMetrics, kIngest, kUser };

std::string_view to_string(Role role);
std::optional<Role> parse_role(std::string_view name);

/// How a caller proved who they are.
enum class Via : std::uint8_t { kToken, kSession, kProxy, kMunge };

std::string_view to_string(Via via);

struct Caller {
  Role role = Role::kUser;
  Via via = Via::kToken;
  std::string name;     ///< The token's, or the person's.
  std::string user;     ///< For Role::kUser: whose jobs they see.
  std::string token;    ///< The hash of the token that they showed, or signed in with.
  std::string session;  ///< The hash of their cookie.
};

}  // namespace weft::web
