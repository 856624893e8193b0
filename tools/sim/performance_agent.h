#pragma once

#include "tools/sim/counter_bank.h"
#include "tools/sim/mad.h"

namespace weft::sim {

/// Replaces a performance request with the answer of the device that it reached.
void answer_performance(const Fabric& fabric, CounterBank& counters, Arrival at, Mad& packet);

/// Replaces it with the ClassPortInfo that tells the sender where to ask instead.
void answer_with_redirect(const Fabric& fabric, Arrival at, Mad& packet);

}  // namespace weft::sim
