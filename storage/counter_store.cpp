#include "storage/counter_store.h"

#include <algorithm>
#include <bit>
#include <map>
#include <tuple>

#include "runtime/compression.h"
#include "runtime/log.h"

namespace weft::storage {
namespace {

using Window = std::chrono::minutes;
using Samples = std::vector<PortSample>;

constexpr std::size_t kPortsPerShard = 128;
constexpr unsigned kMostShardBits = 12;

/// Ports are shared out by the top `bits` bits of a hash of their node's GUID, with more bits for
/// a larger fabric. The leading 1 records how many, so a reader needs no topology to find a port.
int shard_of(Guid guid, unsigned bits) {
  const std::uint64_t hash = guid.value * 0x9e3779b97f4a7c15;
  return static_cast<int>((hash >> 32 | std::uint64_t{1} << 32) >> (32 - bits));
}

Time window_of(Time time) { return std::chrono::floor<Window>(time); }

void put_in_order(Samples& samples) {
  const auto key = [](const PortSample& sample) { return std::tie(sample.port, sample.at); };
  if (!std::ranges::is_sorted(samples, {}, key)) std::ranges::sort(samples, {}, key);
  const auto repeats = std::ranges::unique(samples, {}, key);
  samples.erase(repeats.begin(), repeats.end());
}

/// The samples in the blocks that are the rows' first column, by port and then time.
Samples merge_blocks(const Rows& rows, std::optional<PortId> only, TimeRange range) {
  std::map<PortId, Samples> by_port;
  for (const Row& row : rows) {
    try {
      decode_block(row[0].bytes(), only, [&](std::span<const PortSample> series) {
        std::ranges::copy_if(series, std::back_inserter(by_port[series[0].port]),
                             [&](const auto& s) { return s.at >= range.from && s.at <= range.to; });
      });
    } catch (const CorruptData& cause) {
      log::error("passing over a corrupt counter block: {}", cause.what());
    }
  }
  Samples merged;
  for (auto& [port, samples] : by_port) {
    put_in_order(samples);
    merged.insert(merged.end(), samples.begin(), samples.end());
  }
  return merged;
}

/// One statement sees one snapshot, so a block that is being compacted is found exactly once.
std::string from_both_tables(std::string_view columns, std::string_view condition) {
  return fmt::format(
      "SELECT {0} FROM counter_blocks WHERE {1} UNION ALL SELECT {0} FROM staged_blocks WHERE {1}",
      columns, condition);
}

void compact_one(Connection& sql, const std::string& fabric, std::int64_t shard, Time window) {
  const Rows staged = sql.query(
      "DELETE FROM staged_blocks WHERE fabric = $1 AND shard = $2 AND window_start = $3"
      " RETURNING block",
      {fabric, shard, window});
  const Samples samples = merge_blocks(staged, std::nullopt, {Time{}, kLatestTime});
  if (samples.empty()) return;
  sql.query("INSERT INTO counter_blocks VALUES ($1, $2, $3, $4)",
            {fabric, shard, window, Bytes{encode_block(samples)}});
}

}  // namespace

void store_sweep(Connection& sql, const Sweep& sweep) {
  const SweepSummary summary = summarize(sweep);
  sql.query("INSERT INTO sweeps VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING",
            {sweep.fabric, sweep.started, sweep.duration.count(), summary.ports, summary.failed});

  const std::size_t ports = std::size_t{summary.ports} + summary.failed;
  const auto bits = std::min<unsigned>(std::bit_width(ports / kPortsPerShard / 2), kMostShardBits);
  std::map<std::pair<int, Time>, Samples> groups;
  for (const PortSample& sample : sweep.samples) {
    groups[{shard_of(sample.port.guid, bits), window_of(sample.at)}].push_back(sample);
  }
  std::vector<int> shards;
  std::vector<Time> windows;
  std::vector<Parameter> blocks;
  for (auto& [key, samples] : groups) {
    put_in_order(samples);
    shards.push_back(key.first);
    windows.push_back(key.second);
    blocks.emplace_back(Bytes{encode_block(samples)});
  }
  sql.query(
      "INSERT INTO staged_blocks"
      " SELECT $1, * FROM unnest($2::integer[], $3::timestamptz[], $4::bytea[])",
      {sweep.fabric, shards, windows, blocks});
}

std::size_t compact(Database& database, Time settled, std::size_t most_blocks) {
  const Rows due = database.transact([&](Connection& sql) {
    return sql.query(
        "SELECT DISTINCT unix_ms(window_start), fabric, shard FROM staged_blocks"
        " WHERE window_start < $1 ORDER BY 1 LIMIT $2",
        {window_of(settled), most_blocks});
  });
  for (const Row& row : due) {
    database.transact([&](Connection& sql) {
      // If this commit is lost the staged blocks are still there, so it need not wait for the disk.
      sql.query("SET LOCAL synchronous_commit = off");
      compact_one(sql, row[1].text(), row[2].integer(), row[0].time());
    });
  }
  return due.size();
}

std::vector<SweepSummary> sweeps_leading_to(Connection& sql, const std::string& fabric,
                                            TimeRange range) {
  std::vector<SweepSummary> sweeps;
  for (const Row& row :
       sql.query("SELECT unix_ms(started), microseconds, ports, failed FROM ("
                 "  (SELECT * FROM sweeps WHERE fabric = $1 AND started < $2 ORDER BY started DESC "
                 "LIMIT 2)"
                 "  UNION ALL SELECT * FROM sweeps WHERE fabric = $1 AND started BETWEEN $2 AND $3"
                 ") found ORDER BY started",
                 {fabric, range.from, range.to})) {
    sweeps.push_back({row[0].time(), std::chrono::microseconds{row[1].integer()},
                      static_cast<std::uint32_t>(row[2].integer()),
                      static_cast<std::uint32_t>(row[3].integer())});
  }
  return sweeps;
}

std::optional<TimeRange> swept_part(Connection& sql, const std::string& fabric, TimeRange range) {
  const Row ends = sql.query(
      "SELECT unix_ms(min(started)), unix_ms(max(started)) FROM sweeps"
      " WHERE fabric = $1 AND started BETWEEN $2 AND $3",
      {fabric, range.from, range.to})[0];
  if (ends[0].is_null()) return std::nullopt;
  return TimeRange{ends[0].time(), ends[1].time()};
}

void read_port_samples(Connection& sql, const std::string& fabric, PortId port, TimeRange range,
                       const SeriesVisitor& visit) {
  constexpr std::chrono::hours kAtOnce{1};
  std::vector<int> shards;
  for (unsigned bits = 0; bits <= kMostShardBits; ++bits)
    shards.push_back(shard_of(port.guid, bits));
  const std::string select = from_both_tables(
      "block", "fabric = $1 AND shard = ANY($2) AND window_start >= $3 AND window_start < $4");
  for (Time from = window_of(range.from); from <= range.to; from += kAtOnce) {
    const Time until = std::min<Time>(from + kAtOnce, range.to + Milliseconds{1});
    visit(merge_blocks(sql.query(select, {fabric, shards, from, until}), port, range));
  }
}

void read_fabric_samples(Connection& sql, const std::string& fabric, TimeRange range,
                         const SeriesVisitor& visit) {
  // A group of shards at a time bounds the memory. Should the fabric's size have changed the
  // number of shard bits within a window, a port's shards there still agree in their top bits.
  const std::string windows =
      from_both_tables("window_start, shard", "fabric = $1 AND window_start BETWEEN $2 AND $3");
  std::map<Time, std::vector<int>> shards_by_window;
  for (const Row& row : sql.query(
           "SELECT DISTINCT unix_ms(window_start), shard FROM (" + windows + ") blocks ORDER BY 2",
           {fabric, window_of(range.from), range.to})) {
    shards_by_window[row[0].time()].push_back(static_cast<int>(row[1].integer()));
  }
  const std::string select =
      from_both_tables("block", "fabric = $1 AND shard = ANY($2) AND window_start = $3");
  for (const auto& [window, shards] : shards_by_window) {
    const auto width = [](int shard) { return std::bit_width(static_cast<unsigned>(shard)); };
    std::map<int, std::vector<int>> groups;
    for (const int shard : shards)
      groups[shard >> (width(shard) - width(shards[0]))].push_back(shard);
    for (const auto& [top_bits, group] : groups) {
      const Samples samples =
          merge_blocks(sql.query(select, {fabric, group, window}), std::nullopt, range);
      for (const auto series : split_by_port(samples)) visit(series);
    }
  }
}

}  // namespace weft::storage
