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

/// Whether libpq can parse it.
bool is_address(const std::string& url);

enum class Wanted { kPrimary, kStandby };

/// The address, with what failover needs unless it says otherwise: of several hosts libpq takes the
/// wanted one, and it gives up within half a minute on one that has vanished.
std::string with_failover(const std::string& url, Wanted wanted);

}  // namespace weft::storage
