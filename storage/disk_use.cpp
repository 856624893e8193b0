#include "storage/disk_use.h"

#include "storage/partitions.h"
#include "storage/rollup_store.h"

namespace weft::storage {
namespace {

// What PostgreSQL adds to a block's length: pages, tuple headers and indexes.
constexpr double kBlockOverhead = 1.05;
constexpr double kRowBytes = 120;
constexpr double kPortHourBytes = 190;

std::optional<double> ratio_in(const Rows& rows) {
  if (rows.empty() || rows[0][0].is_null()) return std::nullopt;
  return std::stod(rows[0][0].text());
}

/// Of the last ten minutes that have been compacted.
std::optional<double> bytes_per_sample(Connection& sql, const std::string& fabric) {
  const Field last = sql.query(
      "SELECT unix_ms(max(window_start)) FROM rolled_minutes WHERE fabric = $1", {fabric})[0][0];
  if (last.is_null()) return std::nullopt;
  return ratio_in(sql.query(
      "WITH blocks AS (SELECT window_start, sum(length(block) * $4::float8 + $5) AS bytes"
      "  FROM counter_blocks WHERE fabric = $1 AND window_start BETWEEN $2 AND $3 GROUP BY 1)"
      " SELECT sum(bytes + sweeps * $5) / nullif(sum(samples), 0) FROM blocks,"
      "  LATERAL (SELECT count(*) AS sweeps, sum(ports) AS samples FROM sweeps WHERE fabric = $1"
      "   AND started >= window_start AND started < window_start + interval '1 min') AS swept",
      {fabric, last.time() - std::chrono::minutes{9}, last.time(), kBlockOverhead, kRowBytes}));
}

std::optional<double> bytes_per_rollup(Connection& sql, const std::string& fabric,
                                       Resolution resolution) {
  // Blocks of a few thousand bytes fill their pages less well than long ones.
  constexpr double kSmallBlockOverhead = 1.2;
  return ratio_in(
      sql.query("SELECT sum(bytes * $2::float8 + 2 * $3::float8) / nullif(sum(ports), 0) FROM "
                "(SELECT * FROM " +
                    rolled_table(resolution) +
                    " WHERE fabric = $1 ORDER BY window_start DESC LIMIT 60) AS latest",
                {fabric, kSmallBlockOverhead, kRowBytes}));
}

}  // namespace

std::uint64_t database_bytes(Connection& sql) {
  return sql.query("SELECT pg_database_size(current_database())")[0][0].integer();
}

std::vector<std::pair<std::string, std::uint64_t>> other_tables(Connection& sql) {
  std::vector<std::pair<std::string, std::uint64_t>> tables;
  for (const Row& row :
       sql.query("SELECT relname, coalesce(pg_total_relation_size(oid), 0) FROM pg_class"
                 " WHERE relnamespace = 'weft'::regnamespace AND relkind = 'r'"
                 "  AND oid NOT IN (SELECT partition FROM partitions) ORDER BY 2 DESC, 1")) {
    tables.emplace_back(row[0].text(), row[1].integer());
  }
  return tables;
}

std::vector<CorruptBlock> corrupt_blocks(Connection& sql, std::size_t most) {
  std::vector<CorruptBlock> blocks;
  for (const Row& row :
       sql.query("SELECT fabric, tier, unix_ms(window_start), shard, unix_ms(found), cause"
                 " FROM corrupt_blocks ORDER BY found DESC, window_start LIMIT $1",
                 {most})) {
    blocks.push_back({row[0].text(), row[1].text(), row[2].time(), row[3].integer(), row[4].time(),
                      row[5].text()});
  }
  return blocks;
}

std::optional<double> bytes_for_each(Connection& sql, const std::string& fabric, StorageTier tier) {
  if (tier == StorageTier::kRaw) return bytes_per_sample(sql, fabric);
  if (tier == StorageTier::kMinute) return bytes_per_rollup(sql, fabric, Resolution::kMinute);
  if (tier != StorageTier::kHour) return std::nullopt;
  const auto in_block = bytes_per_rollup(sql, fabric, Resolution::kHour);
  return in_block ? std::optional{*in_block + kPortHourBytes} : std::nullopt;
}

std::optional<double> report_bytes_per_second(Connection& sql) {
  constexpr Seconds kLongEnough = std::chrono::minutes{10};
  const Row ends =
      sql.query("SELECT unix_ms(min(period_end)), unix_ms(max(period_end)) FROM node_reports")[0];
  const Seconds length = ends[0].is_null() ? Seconds{} : ends[1].time() - ends[0].time();
  if (length < kLongEnough) return std::nullopt;
  double bytes = 0;
  for (const StoredPeriod& period : stored_periods(sql, StorageTier::kReports)) {
    bytes += static_cast<double>(period.bytes);
  }
  return bytes / length.count();
}

}  // namespace weft::storage
