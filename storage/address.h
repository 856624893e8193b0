#pragma once

#include <optional>
#include <string>

namespace weft::storage {

/// A database's address, taken apart for another program, whose arguments anyone can read.
struct SplitAddress {
  std::string keywords;  ///< A libpq keyword string, without the password.
  std::optional<std::string> password;
};

/// `url` must be one that a Connection has been made with.
SplitAddress split_password(const std::string& url);

}  // namespace weft::storage
