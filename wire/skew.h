#pragma once

#include <string>

#include "model/time.h"

// History has one clock, the server's. A sender whose own is wrong corrects what it sends.

namespace weft::wire {

/// What to add to this program's times to give the server's, which read `server` at some moment
/// within `exchange`. It is zero, or else stays `present`, for as long as that is right to within a
/// second: each change makes one interval between samples wrong.
Milliseconds choose_correction(Milliseconds present, TimeRange exchange, Time server);

/// The batch with `correction` added to its times, but for a scheduler's, which are not the
/// sender's own. One that cannot be decoded comes back as it is, for the server to judge.
std::string corrected(std::string batch, Milliseconds correction);

}  // namespace weft::wire
