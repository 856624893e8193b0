#include "storage/counter_store.h"

#include <algorithm>

#include "storage/block_reader.h"
#include "storage/counter_block.h"
#include "storage/partitions.h"
#include "storage/pending_windows.h"
#include "storage/row_set.h"
#include "storage/staging.h"

namespace weft::storage {
namespace {

using namespace std::chrono_literals;

constexpr Milliseconds kLongestPeriod = 1h;
/// For a sender that does not say how often it sweeps.
constexpr Milliseconds kAssumedInterval = 10s;

constexpr auto kSweepColumns = std::to_array<ColumnSpec>({{"fabric", "text"},
                                                          {"started", "timestamptz"},
                                                          {"microseconds", "bigint"},
                                                          {"ports", "bigint"},
                                                          {"failed", "bigint"},
                                                          {"interval_ms", "bigint"}});

Time minute_of(Time time) { return std::chrono::floor<std::chrono::minutes>(time); }

void stage(Connection& sql, const std::string& fabric, const StagedMinute& minute) {
  sql.prepared(
      "INSERT INTO staged_blocks SELECT $1, shard, $2, $3, block"
      " FROM unnest($4::integer[], $5::bytea[]) AS staged (shard, block)",
      {minute_of(minute.times.from), minute.period.count(), fabric, minute.shards,
       as_bytes(minute.blocks)});
}

void compact_shard(Connection& sql, const std::string& fabric, const BlockPlace& place) {
  std::vector<PortBlock> staged;
  std::optional<std::string> damage;
  std::int64_t period_ms = 0;
  std::vector<std::string> rows_read;
  sql.stream(
      "SELECT block, period_ms, ctid::text FROM staged_blocks"
      " WHERE fabric = $1 AND shard = $2 AND window_start = $3",
      {fabric, place.shard, place.window}, [&](BinaryRow row) {
        rows_read.emplace_back(row[2].bytes());
        period_ms = std::max(period_ms, row[1].integer());
        try {
          staged.emplace_back(row[0].bytes());
        } catch (const CorruptData& cause) {
          damage = cause.what();
        }
      });
  // A late sweep may have been staged since, and must stay.
  sql.prepared("DELETE FROM staged_blocks WHERE ctid = ANY($1::tid[])", {rows_read});
  std::vector<std::span<const PortBlock::Entry>> blocks;
  for (const PortBlock& block : staged) {
    if (!block.entries().empty()) blocks.push_back(block.entries());
  }
  std::ranges::sort(blocks, {}, [](const auto& entries) { return entries[0].start; });

  CounterBlockWriter merged{place.window};
  SampleDecoder decoder;
  merge_by_port(blocks, [&](PortEntries entries) {
    decoder.clear();
    for (const PortBlock::Entry* entry : entries) {
      try {
        decoder.add(*entry);
      } catch (const CorruptData& cause) {
        damage = cause.what();
      }
    }
    if (const auto samples = decoder.samples(); !samples.empty()) merged.add(samples);
  });
  if (damage) report_corrupt(sql, fabric, place, *damage);
  if (merged.empty()) return;
  sql.prepared("INSERT INTO counter_blocks VALUES ($1, $2, $3, $4, $5)",
               {place.window, place.shard, period_ms, fabric, Bytes{merged.finish()}});
}

void read_by_the_hour(Connection& sql, const std::string& fabric, PortFilter filter,
                      TimeRange range, const SeriesVisitor& visit) {
  BlockReader reader{sql, fabric, std::move(filter)};
  for (Time from = range.from; from <= range.to; from = minute_of(from) + 1h) {
    reader.read_samples({from, std::min(range.to, minute_of(from) + 1h - 1ms)}, kAllCounters,
                        [&](auto samples, const Cadence&) { visit(samples); });
  }
}

/// For the fabric $1.
std::string select_sweeps(const char* from, const char* to, const char* order) {
  return fmt::format(
      "(SELECT unix_ms(started), microseconds, ports, failed, interval_ms FROM sweeps"
      " WHERE fabric = $1 AND started BETWEEN {} AND {} ORDER BY started {})",
      from, to, order);
}

std::vector<SweepSummary> sweeps_in(const Rows& rows) {
  std::vector<SweepSummary> sweeps;
  for (const Row& row : rows) {
    sweeps.push_back({row[0].time(), std::chrono::microseconds{row[1].integer()},
                      static_cast<std::uint32_t>(row[2].integer()),
                      static_cast<std::uint32_t>(row[3].integer()),
                      Milliseconds{row[4].integer()}});
  }
  std::ranges::sort(sweeps, {}, &SweepSummary::started);
  return sweeps;
}

}  // namespace

Milliseconds period_of(const SweepSummary& sweep) {
  const Milliseconds interval = sweep.interval > 0ms ? sweep.interval : kAssumedInterval;
  return std::min(std::max(interval, sweep.ended() - sweep.started), kLongestPeriod);
}

void store_sweeps(Connection& sql, std::span<const Sweep* const> sweeps) {
  const std::string& fabric = sweeps.front()->fabric;
  std::size_t ports = 0;
  RowSet<kSweepColumns.size()> rows;
  for (const Sweep* sweep : sweeps) {
    rows.add(fabric, sweep->started, sweep->duration.count(), sweep->samples.size(), sweep->failed,
             sweep->interval.count());
    ports = std::max(ports, sweep->samples.size() + sweep->failed);
  }
  rows.run(sql, insert_rows("sweeps", kSweepColumns) + " ON CONFLICT DO NOTHING");
  std::set<Time> touched;
  Milliseconds longest_reach{};
  for (const StagedMinute& minute :
       encode_by_minute(sweeps, Sharding::for_ports(sql, fabric, ports))) {
    stage(sql, fabric, minute);
    // A sample also settles the rates up to its neighbours.
    const Milliseconds reach = Cadence::reach(minute.period);
    for (Time near = minute_of(std::max(minute.times.from - reach, Time{}));
         near <= minute.times.to + reach; near += 1min) {
      touched.insert(near);
    }
    longest_reach = std::max(longest_reach, reach);
  }
  mark_pending(sql, fabric, Resolution::kMinute, touched, longest_reach);
}

void compact(Database& database, const std::string& fabric, Time minute) {
  const Rows shards = database.transact([&](Connection& sql) {
    Rows found = sql.query(
        "SELECT DISTINCT shard FROM staged_blocks WHERE fabric = $1 AND window_start = $2",
        {fabric, minute});
    if (!found.empty()) add_partitions(sql, StorageTier::kRaw, minute);
    return found;
  });
  for (const Row& row : shards) {
    database.transact([&](Connection& sql) {
      // If this commit is lost the staged blocks are still there, so it need not wait for the disk.
      sql.query("SET LOCAL synchronous_commit = off");
      compact_shard(sql, fabric, {Resolution::kRaw, minute, static_cast<Shard>(row[0].integer())});
    });
  }
}

bool has_staged(Connection& sql, const std::string& fabric, Time minute) {
  return !sql.query("SELECT FROM staged_blocks WHERE fabric = $1 AND window_start = $2 LIMIT 1",
                    {fabric, minute})
              .empty();
}

std::vector<SweepSummary> sweeps_leading_to(Connection& sql, const std::string& fabric,
                                            TimeRange range) {
  const auto select = [&](const char* order, Time from, Time to) {
    return sql.prepared(select_sweeps("$2", "$3", order), {fabric, from, to});
  };
  // Looking nearby first spares the server from planning for every partition.
  Rows rows = select("DESC LIMIT 2", std::max(range.from - 1h, Time{}), range.from - 1ms);
  if (rows.size() < 2) rows = select("DESC LIMIT 2", Time{}, range.from - 1ms);
  std::ranges::move(select("", range.from, range.to), std::back_inserter(rows));
  return sweeps_in(rows);
}

std::vector<SweepSummary> outer_sweeps(Connection& sql, const std::string& fabric,
                                       TimeRange range) {
  return sweeps_in(sql.prepared(select_sweeps("$2", "$3", "LIMIT 1") + " UNION ALL " +
                                    select_sweeps("$2", "$3", "DESC LIMIT 1"),
                                {fabric, range.from, range.to}));
}

std::optional<TimeRange> swept_part(Connection& sql, const std::string& fabric, TimeRange range) {
  const auto sweeps = outer_sweeps(sql, fabric, range);
  if (sweeps.empty()) return std::nullopt;
  return TimeRange{sweeps.front().started, sweeps.back().started};
}

TimeRange with_neighbours(Connection& sql, const std::string& fabric, TimeRange range) {
  const Milliseconds farthest = Cadence::reach(kLongestPeriod);
  Milliseconds reach{};
  for (const Time end : {range.from, range.to}) {
    const Rows nearest = sql.prepared(select_sweeps("$2", "$3", "DESC LIMIT 1") + " UNION ALL " +
                                          select_sweeps("$3", "$4", "LIMIT 1"),
                                      {fabric, end - farthest, end, end + farthest});
    for (const SweepSummary& sweep : sweeps_in(nearest)) {
      reach = std::max(reach, Cadence::reach(period_of(sweep)));
    }
  }
  return {std::max(range.from - reach, Time{}), range.to + reach};
}

void read_port_samples(Connection& sql, const std::string& fabric, PortId port, TimeRange range,
                       const SeriesVisitor& visit) {
  read_by_the_hour(sql, fabric, PortFilter::only({port}), range, visit);
}

void read_fabric_samples(Connection& sql, const std::string& fabric, TimeRange range,
                         const SeriesVisitor& visit) {
  read_by_the_hour(sql, fabric, {}, range, visit);
}

}  // namespace weft::storage
