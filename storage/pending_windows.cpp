#include "storage/pending_windows.h"

#include "storage/partitions.h"

namespace weft::storage {
namespace {

std::string name_of(Resolution resolution) { return storage::name_of(tier_of(resolution)); }

Resolution resolution_in(const Field& tier) {
  return tier.text() == to_string(Resolution::kHour) ? Resolution::kHour : Resolution::kMinute;
}

}  // namespace

void mark_pending(Connection& sql, const std::string& fabric, Resolution resolution,
                  const std::set<Time>& starts, Milliseconds reach) {
  // Time for a window's last sweep to arrive.
  constexpr std::chrono::seconds kSettling{5};
  // A window that a sender's fast clock has put into the future does not wait until then.
  sql.prepared(
      "INSERT INTO pending_windows (fabric, tier, window_start, due)"
      " SELECT $1, $2, start, least(start, now()) + $4::float8 * interval '1 ms'"
      " FROM unnest($3::timestamptz[]) AS start",
      {fabric, name_of(resolution), std::vector(starts.begin(), starts.end()),
       (window_length(resolution) + reach + kSettling).count()});
}

std::optional<Window> next_pending(Connection& sql, Haste haste) {
  const Rows found = sql.prepared(
      "SELECT fabric, tier, unix_ms(window_start) FROM pending_windows"
      " GROUP BY fabric, tier, window_start"
      " HAVING $1 OR min(due) <= now() AND (min(marked) < now() - interval '2 min'"
      "  OR max(marked) < now() - interval '2 s' AND NOT EXISTS (SELECT FROM pending_windows"
      "   WHERE tier = 'minute' AND marked > greatest(due, now() - interval '1 s')))"
      " ORDER BY tier = 'hour', window_start LIMIT 1",
      {haste == Haste::kAtOnce});
  if (found.empty()) return std::nullopt;
  return Window{found[0][0].text(), resolution_in(found[0][1]), found[0][2].time()};
}

void clear_pending(Connection& sql, const Window& window) {
  sql.query("DELETE FROM pending_windows WHERE fabric = $1 AND tier = $2 AND window_start = $3",
            {window.fabric, name_of(window.resolution), window.start});
}

void postpone(Connection& sql, const Window& window) {
  sql.query(
      "UPDATE pending_windows SET due = now() + interval '5 min'"
      " WHERE fabric = $1 AND tier = $2 AND window_start = $3",
      {window.fabric, name_of(window.resolution), window.start});
}

bool any_pending_before(Connection& sql, Time until) {
  return !sql.query(
                 "SELECT FROM pending_windows"
                 " WHERE window_start < $1 AND marked > now() - interval '1 day' LIMIT 1",
                 {until})
              .empty();
}

void find_pending(Connection& sql, const std::string& fabric, TimeRange range, Holdings& holdings) {
  for (const Row& row :
       sql.prepared("SELECT DISTINCT tier, unix_ms(window_start) FROM pending_windows"
                    " WHERE fabric = $1 AND window_start BETWEEN $2 AND $3",
                    {fabric, window_at(range.from, Resolution::kHour).from, range.to})) {
    const bool is_hour = resolution_in(row[0]) == Resolution::kHour;
    (is_hour ? holdings.pending_hours : holdings.pending_minutes).insert(row[1].time());
  }
}

}  // namespace weft::storage
