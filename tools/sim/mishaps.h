#pragma once

#include <span>
#include <vector>

#include "tools/sim/conditions.h"
#include "tools/sim/mad.h"

namespace weft::sim {

/// The fault that strikes this try of a request, or null. It moves the faults' random sequences on.
const ReplyFault* draw_mishap(const Conditions& conditions, NodeIndex device, const Mad& request);

/// Like `reply`, but to a transaction that nobody began, and with absurd data.
std::vector<std::uint8_t> stray_from(std::span<const std::uint8_t> reply);

/// `reply` with absurd data and one flaw that gives it away. `turn` chooses the flaw.
std::vector<std::uint8_t> malformed_from(std::span<const std::uint8_t> reply, std::uint64_t turn);

}  // namespace weft::sim
