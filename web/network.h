#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>

namespace weft::web {

/// A block of IPv4 or IPv6 addresses.
class Network {
 public:
  /// Reads `10.0.0.7`, `10.0.0.0/24` or `fd00::/8`.
  static std::optional<Network> parse(const std::string& text);

  bool contains(const Network& other) const;

 private:
  std::array<unsigned char, 16> bytes_{};  ///< IPv4 as it is mapped into IPv6.
  unsigned bits_ = 128;
};

bool is_within(const std::string& address, std::span<const Network> networks);

}  // namespace weft::web
