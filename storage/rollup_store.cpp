#include "storage/rollup_store.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "storage/block_reader.h"
#include "storage/counter_store.h"
#include "storage/fabric_store.h"
#include "storage/partitions.h"
#include "storage/port_hours.h"
#include "storage/rollup_block.h"

namespace weft::storage {
namespace {

constexpr std::size_t kShardsAtOnce = 16;

/// Makes one window's rollups, some shards at a time.
class Roller {
 public:
  Roller(Connection& sql, const Window& window)
      : sql_(sql), window_(window), reader_(sql, window.fabric) {}

  void run() {
    const std::vector<Shard> all = reader_.shards();
    if (is_hour()) scales_ = scale_history(sql_, window_.fabric, window_.time());
    const TimeRange samples =
        is_hour() ? TimeRange{} : with_neighbours(sql_, window_.fabric, window_.time());
    for (std::size_t first = 0; first < all.size(); first += kShardsAtOnce) {
      reader_.narrow_to(std::span{all}.subspan(first, std::min(kShardsAtOnce, all.size() - first)));
      Rollups rollups = is_hour() ? from_minutes() : from_samples(samples);
      // The finer data may have expired or been damaged since the last time.
      reader_.read_rollups(window_.resolution, {window_.start, window_.start}, kAllCounters,
                           [&](PortId port, TimeRange, const Rollup& earlier) {
                             rollups[port].keep_fuller(earlier);
                           });
      encode(rollups);
      if (is_hour()) store_port_hours(sql_, window_.fabric, window_.time(), rollups, scales_);
    }
    if (!blocks_.empty()) replace_blocks();
  }

 private:
  bool is_hour() const { return window_.resolution == Resolution::kHour; }

  Rollups from_samples(TimeRange range) {
    Rollups rollups;
    reader_.read_samples(range, kAllCounters, [&](auto samples, const Cadence& cadence) {
      const Rollup rollup = roll_up(samples, cadence, window_.time());
      if (rollup.covered() > Milliseconds{}) rollups.emplace(samples[0].port, rollup);
    });
    return rollups;
  }

  Rollups from_minutes() {
    Rollups rollups;
    auto current = rollups.end();
    reader_.read_rollups(Resolution::kMinute, {window_.start, window_.time().to - Milliseconds{1}},
                         kAllCounters, [&](PortId port, TimeRange, const Rollup& minute) {
                           if (current == rollups.end() || current->first != port) {
                             current = rollups.try_emplace(port).first;
                           }
                           current->second.add(minute);
                         });
    return rollups;
  }

  void encode(const Rollups& rollups) {
    std::map<Shard, RollupBlockWriter> writers;
    for (const auto& [port, rollup] : rollups) {
      writers.try_emplace(reader_.sharding().shard_of(port.guid), window_.start)
          .first->second.add(port, rollup);
    }
    for (const auto& [shard, writer] : writers) {
      shards_.push_back(shard);
      bytes_ += blocks_.emplace_back(writer.finish()).size();
    }
    ports_ += rollups.size();
  }

  void replace_blocks() {
    const std::string table = block_table(window_.resolution);
    sql_.query("DELETE FROM " + table +
                   " WHERE fabric = $1 AND window_start = $2"
                   " AND shard = ANY(ARRAY(SELECT generate_series(1, $3::integer)))",
               {window_.fabric, window_.start, 2 * reader_.sharding().count() - 1});
    sql_.query("INSERT INTO " + table +
                   " SELECT $2, shard, $1, block"
                   " FROM unnest($3::integer[], $4::bytea[]) AS made (shard, block)",
               {window_.fabric, window_.start, shards_, as_bytes(blocks_)});
    sql_.query("INSERT INTO " + rolled_table(window_.resolution) +
                   " VALUES ($1, $2, $3, $4)"
                   " ON CONFLICT (fabric, window_start) DO UPDATE SET ports = $3, bytes = $4",
               {window_.fabric, window_.start, ports_, bytes_});
    if (is_hour()) return;
    // The hour's last minute takes a moment to be rolled up.
    mark_pending(sql_, window_.fabric, Resolution::kHour,
                 {window_at(window_.start, Resolution::kHour).from}, std::chrono::seconds{15});
  }

  Connection& sql_;
  const Window& window_;
  BlockReader reader_;
  ScaleHistory scales_;
  std::vector<Shard> shards_;
  std::vector<std::string> blocks_;
  std::size_t ports_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace

std::string rolled_table(Resolution resolution) {
  return fmt::format("rolled_{}s", to_string(resolution));
}

bool roll_up_next(Database& database, Haste haste) {
  const auto window = database.transact([&](Connection& sql) {
    auto next = next_pending(sql, haste);
    if (next) add_partitions(sql, tier_of(next->resolution), next->start);
    return next;
  });
  if (!window) return false;
  const bool is_minute = window->resolution == Resolution::kMinute;
  try {
    if (is_minute) compact(database, window->fabric, window->start);
    database.transact([&](Connection& sql) {
      clear_pending(sql, *window);
      // A sweep that came in since the compaction would otherwise stay staged for good.
      if (is_minute && has_staged(sql, window->fabric, window->start)) {
        mark_pending(sql, window->fabric, Resolution::kMinute, {window->start}, {});
      }
      Roller{sql, *window}.run();
    });
  } catch (const SqlError&) {
    database.transact([&](Connection& sql) { postpone(sql, *window); });
    throw;
  }
  return true;
}

std::optional<TimeRange> rolled_part(Connection& sql, const std::string& fabric,
                                     Resolution resolution, TimeRange range) {
  const Row ends = sql.query("SELECT unix_ms(min(window_start)), unix_ms(max(window_start)) FROM " +
                                 rolled_table(resolution) +
                                 " WHERE fabric = $1 AND window_start BETWEEN $2 AND $3",
                             {fabric, window_at(range.from, resolution).from, range.to})[0];
  if (ends[0].is_null()) return std::nullopt;
  return TimeRange{ends[0].time(), ends[1].time() + window_length(resolution)};
}

}  // namespace weft::storage
