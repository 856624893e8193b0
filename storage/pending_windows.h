#pragma once

#include <optional>
#include <set>
#include <string>

#include "model/read_plan.h"
#include "storage/sql.h"

// The minutes and hours whose rollups must be made, or made again. Times of waiting are all by the
// database's clock.

namespace weft::storage {

struct Window {
  std::string fabric;
  Resolution resolution = Resolution::kMinute;
  Time start;

  TimeRange time() const { return window_at(start, resolution); }
};

/// Call it in the transaction that stores the data. No more is expected for a window once it has
/// been over for `reach`.
void mark_pending(Connection& sql, const std::string& fabric, Resolution resolution,
                  const std::set<Time>& starts, Milliseconds reach);

enum class Haste : std::uint8_t { kWhenDue, kAtOnce };

/// The oldest minute that is due, or else the oldest hour. While late data is coming in, a
/// window waits up to two minutes for a pause: a sender's spool may overflow, and rollups can wait.
std::optional<Window> next_pending(Connection& sql, Haste haste);

/// Call it before reading the window's data, in the transaction that stores its rollups.
void clear_pending(Connection& sql, const Window& window);

/// Lets other windows go first for a while.
void postpone(Connection& sql, const Window& window);

/// Leaves out windows that have been failing for a day, lest they stop retention for ever.
bool any_pending_before(Connection& sql, Time until);

/// Fills in those that touch the range.
void find_pending(Connection& sql, const std::string& fabric, TimeRange range, Holdings& holdings);

}  // namespace weft::storage
