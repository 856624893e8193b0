#include "storage/partitions.h"

#include "storage/pending_windows.h"

namespace weft::storage {

void add_partitions(Connection& sql, StorageTier tier, Time at) {
  sql.query("SELECT add_partitions($1, $2)", {name_of(tier), at});
}

std::vector<StoredPeriod> stored_periods(Connection& sql, StorageTier tier) {
  std::vector<StoredPeriod> periods;
  for (const Row& row : sql.query(
           "SELECT unix_ms(min(starts)), unix_ms(ends),"
           "  coalesce(sum(pg_total_relation_size(partition)), 0)"
           " FROM partitions WHERE tier = $1 AND ends IS NOT NULL GROUP BY ends ORDER BY ends",
           {name_of(tier)})) {
    periods.push_back(
        {{row[0].time(), row[1].time()}, static_cast<std::uint64_t>(row[2].integer())});
  }
  return periods;
}

bool drop_partitions(Connection& sql, StorageTier tier, Time until) {
  // Everyone who wants these tables queues behind this lock while it waits for a backup or a long
  // query. Giving up well within deadlock_timeout also means that no reader is made to fail.
  sql.query("SET LOCAL lock_timeout = '300ms'");
  const Rows doomed =
      sql.query("SELECT partition, parent FROM partitions WHERE tier = $1 AND ends <= $2",
                {name_of(tier), until});
  for (const Row& row : doomed) sql.query("LOCK TABLE ONLY " + row[1].text());
  if (tier != StorageTier::kReports && any_pending_before(sql, until)) return false;

  for (const Row& row : doomed) sql.query("DROP TABLE " + row[0].text());
  sql.query(
      "INSERT INTO horizons VALUES ($1, $2)"
      " ON CONFLICT (tier) DO UPDATE SET kept_from = greatest(horizons.kept_from, $2)",
      {name_of(tier), until});
  sql.query("DELETE FROM corrupt_blocks WHERE tier = $1 AND window_start < $2",
            {name_of(tier), until});
  return true;
}

Time horizon(Connection& sql, StorageTier tier) {
  const Rows found =
      sql.prepared("SELECT unix_ms(kept_from) FROM horizons WHERE tier = $1", {name_of(tier)});
  return found.empty() ? Time{} : found[0][0].time();
}

Horizons horizons(Connection& sql) {
  Horizons all;
  for (const Row& row : sql.prepared("SELECT tier, unix_ms(kept_from) FROM horizons")) {
    for (const Resolution resolution : kResolutions) {
      if (row[0].text() == to_string(resolution))
        all.kept_from[std::size_t(resolution)] = row[1].time();
    }
  }
  return all;
}

}  // namespace weft::storage
