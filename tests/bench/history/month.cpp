#include <fmt/core.h>

#include <map>

#include "storage/block_reader.h"
#include "storage/partitions.h"
#include "storage/rollup_block.h"
#include "storage/rollup_store.h"
#include "tests/bench/history/tasks.h"

namespace weft::bench {
namespace {

using namespace std::chrono_literals;
using std::chrono::days;
using storage::Connection;

/// As if the fabric's next second lasted for the whole window.
void store_window(Connection& sql, NoisyFabric& fabric, Resolution resolution, Time start) {
  const Milliseconds length = window_length(resolution);
  const std::vector<PortSample> before = fabric.next_sweep(start).samples;
  const std::vector<PortSample>& after = fabric.next_sweep(start).samples;
  const auto sharding = storage::Sharding::for_ports(sql, kFabric, after.size());
  std::map<storage::Shard, storage::RollupBlockWriter> writers;
  for (std::size_t port = 0; port < after.size(); ++port) {
    Rollup rollup;
    for (std::size_t c = 0; (kReadCounters >> c) != 0; ++c) {
      const std::uint64_t rate = after[port].values[c] - before[port].values[c];
      rollup.tallies[c] = {rate * (length / 1s), length, 1.05 * static_cast<double>(rate)};
    }
    const PortId id = after[port].port;
    writers.try_emplace(sharding.shard_of(id.guid), start).first->second.add(id, rollup);
  }
  std::size_t bytes = 0;
  for (const auto& [shard, writer] : writers) {
    const std::string block = writer.finish();
    bytes += block.size();
    sql.prepared(
        fmt::format("INSERT INTO {} VALUES ($1, $2, $3, $4)", storage::block_table(resolution)),
        {start, shard, kFabric, storage::Bytes{block}});
  }
  sql.query(
      fmt::format("INSERT INTO {} VALUES ($1, $2, $3, $4)", storage::rolled_table(resolution)),
      {kFabric, start, after.size(), bytes});
}

}  // namespace

void store_month(NoisyFabric& fabric, Time until, const std::string& database) {
  Connection sql{database};
  const Time last = window_at(until, Resolution::kHour).from;
  const Time first = last - days{30};
  for (const StorageTier tier : kStorageTiers) {
    const Time oldest = std::max<Time>(first, last - Retention{}.of(tier).age + 4h);
    for (Time at = oldest; at <= last; at += 4h) storage::add_partitions(sql, tier, at);
    if (oldest > first)
      sql.query("INSERT INTO horizons VALUES ($1, $2)", {storage::name_of(tier), oldest});
    sql.commit();
  }
  for (Time start = first; start < last; start += 1h)
    store_window(sql, fabric, Resolution::kHour, start);
  for (Time start = first; start < first + 3h; start += 1min)
    store_window(sql, fabric, Resolution::kMinute, start);
  sql.commit();
}

}  // namespace weft::bench
