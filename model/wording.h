#pragma once

#include <string>
#include <vector>

#include "model/time.h"

// Quantities in sentences, to the precision that they deserve.

namespace weft {

/// `37%`, or `under 1%`.
std::string percent(double fraction);
/// `4.5 s`, `40 s`, `12 min` or `3.5 h`.
std::string span_of(Seconds time);
/// `48 B` or `1.2 GB`.
std::string amount_of(double bytes);
/// `a`, `a and b`, or `a, b, c and 4 more`.
std::string listed(const std::vector<std::string>& items);

}  // namespace weft
