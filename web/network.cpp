#include "web/network.h"

#include <arpa/inet.h>

#include <algorithm>
#include <charconv>

namespace weft::web {

std::optional<Network> Network::parse(const std::string& text) {
  const auto slash = text.find('/');
  const std::string address = text.substr(0, slash);
  Network network;
  unsigned mapped_bits = 0;
  if (::inet_pton(AF_INET, address.c_str(), &network.bytes_[12]) == 1) {
    network.bytes_[10] = network.bytes_[11] = 0xff;
    mapped_bits = 96;
  } else if (::inet_pton(AF_INET6, address.c_str(), network.bytes_.data()) != 1) {
    return std::nullopt;
  }
  if (slash == std::string::npos) return network;
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data() + slash + 1, last, network.bits_);
  if (error != std::errc{} || end != last || network.bits_ > 128 - mapped_bits) return std::nullopt;
  network.bits_ += mapped_bits;
  return network;
}

bool Network::contains(const Network& other) const {
  for (unsigned bit = 0; bit < bits_; ++bit) {
    if (((bytes_[bit / 8] ^ other.bytes_[bit / 8]) & (0x80 >> bit % 8)) != 0) return false;
  }
  return other.bits_ >= bits_;
}

bool is_within(const std::string& address, std::span<const Network> networks) {
  const auto one = Network::parse(address);
  return one && std::ranges::any_of(networks, [&](const Network& n) { return n.contains(*one); });
}

}  // namespace weft::web
