#pragma once

#include <pwd.h>

#include <cstdint>
#include <string>
#include <vector>

namespace weft::node {

/// The number, if the user has no name. It may wait for a directory service.
inline std::string user_name(std::uint32_t uid) {
  std::vector<char> buffer(16384);
  passwd entry{};
  passwd* found = nullptr;
  ::getpwuid_r(uid, &entry, buffer.data(), buffer.size(), &found);
  return found != nullptr ? found->pw_name : std::to_string(uid);
}

}  // namespace weft::node
