#include "model/link_rate.h"

#include <array>

namespace weft {
namespace {

struct SpeedFacts {
  std::string_view name;
  double gigabits_per_lane;
};

constexpr std::array<SpeedFacts, 10> kSpeeds{{
    {"unknown", 0},
    {"SDR", 2},
    {"DDR", 4},
    {"QDR", 8},
    {"FDR10", 10},
    {"FDR", 14.0625 * 64 / 66},
    {"EDR", 25},
    {"HDR", 50},
    {"NDR", 100},
    {"XDR", 200},
}};

/// A newer sender may name a speed that this release has not heard of.
const SpeedFacts& facts(LinkSpeed speed) {
  const auto index = static_cast<std::size_t>(speed);
  return kSpeeds[index < kSpeeds.size() ? index : 0];
}

}  // namespace

std::string_view to_string(LinkSpeed speed) { return facts(speed).name; }

std::optional<LinkSpeed> parse_link_speed(std::string_view name) {
  for (std::size_t i = 1; i < kSpeeds.size(); ++i) {
    if (kSpeeds[i].name == name) return static_cast<LinkSpeed>(i);
  }
  return std::nullopt;
}

std::string to_string(LinkRate rate) {
  return std::to_string(rate.lanes) + "x " + std::string{to_string(rate.speed)};
}

std::optional<BytesPerSecond> capacity(LinkRate rate) {
  const double gigabits = facts(rate.speed).gigabits_per_lane * rate.lanes;
  if (gigabits == 0) return std::nullopt;
  return BytesPerSecond{gigabits * 1e9 / 8};
}

}  // namespace weft
