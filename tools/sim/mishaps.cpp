#include "tools/sim/mishaps.h"

#include <algorithm>
#include <cmath>

namespace weft::sim {
namespace {

/// A client that trusts these bytes shows it. The port and counter selectors stay.
std::vector<std::uint8_t> with_absurd_data(std::span<const std::uint8_t> reply) {
  std::vector<std::uint8_t> bytes{reply.begin(), reply.end()};
  std::ranges::fill(Bytes{bytes}.subspan(mad::kData + 4, 60), 0x5a);
  return bytes;
}

}  // namespace

const ReplyFault* draw_mishap(const Conditions& conditions, NodeIndex device, const Mad& request) {
  const bool is_performance = get(request, mad::kClass) == mad::kPerformanceClass;
  for (const auto& fault : conditions.replies) {
    const bool applies =
        mad::is_smp(request) ? fault->classes.smp : is_performance && fault->classes.performance;
    if (!applies || !fault->devices[device]) continue;
    if (std::ldexp(static_cast<double>(fault->random() >> 11), -53) < fault->rate) {
      return fault.get();
    }
  }
  return nullptr;
}

std::vector<std::uint8_t> stray_from(std::span<const std::uint8_t> reply) {
  auto bytes = with_absurd_data(reply);
  put(bytes, mad::kTransactionLow, get(bytes, mad::kTransactionLow) ^ 0xa5a5'0000);
  return bytes;
}

std::vector<std::uint8_t> malformed_from(std::span<const std::uint8_t> reply, std::uint64_t turn) {
  auto bytes = with_absurd_data(reply);
  const bool names_a_port = get(bytes, mad::kClass) == mad::kPerformanceClass &&
                            get(bytes, mad::kAttribute) != mad::kClassPortInfo;
  switch (turn % 4) {
    case 0:
      bytes.resize(mad::kData + 8);
      break;
    case 1:
      put(bytes, mad::kAttribute, get(bytes, mad::kAttribute) ^ 0x0100);
      break;
    case 2:
      put(bytes, mad::kBaseVersion, 0x7f);
      break;
    default:
      if (names_a_port) {
        ++bytes[mad::kData + 1];
      } else {
        put(bytes, mad::kMethod, mad::kGetTable | 0x80);
      }
  }
  return bytes;
}

}  // namespace weft::sim
