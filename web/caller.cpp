#include "web/caller.h"

#include <algorithm>
#include <array>

namespace weft::web {
namespace {

constexpr std::array<std::string_view, 5> kRoles{"admin", "viewer", "metrics", "ingest", "user"};
constexpr std::array<std::string_view, 4> kVias{"token", "session", "proxy", "munge"};

}  // namespace

std::string_view to_string(Role role) { return kRoles.at(std::size_t(role)); }
std::string_view to_string(Via via) { return kVias.at(std::size_t(via)); }

std::optional<Role> parse_role(std::string_view name) {
  const auto* found = std::ranges::find(kRoles, name);
  if (found == kRoles.end()) return std::nullopt;
  return static_cast<Role>(found - kRoles.begin());
}

}  // namespace weft::web
