#include "storage/block_reader.h"

#include <algorithm>

#include "runtime/log.h"
#include "storage/counter_block.h"
#include "storage/partitions.h"
#include "storage/pending_windows.h"
#include "storage/rollup_block.h"

namespace weft::storage {
namespace {

std::string select_blocks(Resolution resolution) {
  constexpr std::string_view kSelect =
      "SELECT window_start, shard, block, {} FROM {}"
      " WHERE fabric = $1 AND shard = ANY($2) AND window_start BETWEEN $3 AND $4";
  if (resolution != Resolution::kRaw) return fmt::format(kSelect, "0", block_table(resolution));
  // One statement sees one snapshot, so a block that is being compacted is found exactly once.
  return fmt::format(kSelect, "period_ms", block_table(resolution)) + " UNION ALL " +
         fmt::format(kSelect, "period_ms", "staged_blocks");
}

/// From the filter's first node to its last, which for a single one saves merging all the others.
PortBlock around_wanted(std::string_view stored, const PortFilter& filter) {
  return filter.nodes ? PortBlock{stored, *filter.nodes->begin(), *filter.nodes->rbegin()}
                      : PortBlock{stored};
}

/// Some tens of megabytes.
std::size_t shards_at_once(Resolution resolution, TimeRange starts) {
  const std::int64_t blocks = resolution == Resolution::kRaw ? 64 : 2048;
  return std::max<std::int64_t>(1, blocks / (starts.length() / window_length(resolution) + 1));
}

}  // namespace

std::string block_table(Resolution resolution) {
  return fmt::format("{}_blocks",
                     resolution == Resolution::kRaw ? "counter" : to_string(resolution));
}

void report_corrupt(Connection& sql, const std::string& fabric, const BlockPlace& place,
                    const std::string& cause) {
  const Rows added = sql.query(
      "INSERT INTO corrupt_blocks VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING RETURNING "
      "true",
      {fabric, name_of(tier_of(place.resolution)), place.window, place.shard, cause});
  if (added.empty()) return;
  log::error("passing over a corrupt {} block of fabric '{}' at {}, shard {}: {}",
             to_string(place.resolution), fabric, to_rfc3339(place.window), place.shard, cause);
  if (place.resolution != Resolution::kRaw) {
    mark_pending(sql, fabric, place.resolution, {place.window}, {});
  }
}

BlockReader::BlockReader(Connection& sql, std::string fabric, PortFilter filter)
    : sql_(sql),
      fabric_(std::move(fabric)),
      filter_(std::move(filter)),
      sharding_(Sharding::of(sql, fabric_)),
      shards_(sharding_.shards_of(filter_)) {}

void BlockReader::pass_over(const BlockPlace& place, const std::string& cause) {
  if (corrupt_.insert(place).second) report_corrupt(sql_, fabric_, place, cause);
}

BlockReader::Fetched BlockReader::fetch(Resolution resolution, std::span<const Shard> shards,
                                        TimeRange starts) {
  std::set<Shard> with_earlier;
  for (Shard shard : shards) {
    for (; shard > 0; shard /= 2) with_earlier.insert(shard);
  }
  Fetched fetched;
  std::map<BlockPlace, std::string> corrupt;
  sql_.stream(
      select_blocks(resolution),
      {fabric_, std::vector(with_earlier.begin(), with_earlier.end()), starts.from, starts.to},
      [&](BinaryRow row) {
        const BlockPlace place{resolution, row[0].time(), static_cast<Shard>(row[1].integer())};
        try {
          fetched.blocks[place.shard].push_back(around_wanted(row[2].bytes(), filter_));
          fetched.cadence.note(place.window, Milliseconds{row[3].integer()});
        } catch (const CorruptData& cause) {
          corrupt[place] = cause.what();
        }
      });
  for (const auto& [place, cause] : corrupt) pass_over(place, cause);
  return fetched;
}

void BlockReader::for_each_port(Resolution resolution, TimeRange starts,
                                const std::function<void(PortEntries, const Cadence&)>& visit) {
  const std::size_t at_once = shards_at_once(resolution, starts);
  for (std::size_t first = 0; first < shards_.size(); first += at_once) {
    const auto some = std::span{shards_}.subspan(first, std::min(at_once, shards_.size() - first));
    Fetched fetched = fetch(resolution, some, starts);
    for (const Shard shard : some) {
      std::vector<std::span<const PortBlock::Entry>> blocks;
      for (Shard stored = shard; stored > 0; stored /= 2) {
        for (const PortBlock& block : fetched.blocks[stored]) {
          if (!block.entries().empty()) blocks.push_back(block.entries());
        }
      }
      std::ranges::stable_sort(blocks, {}, [](const auto& entries) { return entries[0].start; });
      merge_by_port(blocks, [&](PortEntries entries) {
        const PortId port = entries[0]->port;
        if (sharding_.shard_of(port.guid) == shard && filter_.has(port))
          visit(entries, fetched.cadence);
      });
    }
  }
}

void BlockReader::read_samples(TimeRange range, CounterMask wanted, const SamplesVisitor& visit) {
  constexpr Resolution kRaw = Resolution::kRaw;
  SampleDecoder decoder{range, wanted};
  const TimeRange starts{window_at(range.from, kRaw).from, range.to};
  for_each_port(kRaw, starts, [&](PortEntries entries, const Cadence& cadence) {
    decoder.clear();
    for (const PortBlock::Entry* entry : entries) {
      try {
        decoder.add(*entry);
      } catch (const CorruptData& cause) {
        pass_over({kRaw, window_at(entry->start, kRaw).from, sharding_.shard_of(entry->port.guid)},
                  cause.what());
      }
    }
    if (const auto samples = decoder.samples(); !samples.empty()) visit(samples, cadence);
  });
}

void BlockReader::read_rollups(Resolution resolution, TimeRange range, CounterMask wanted,
                               const RollupVisitor& visit) {
  Rollup rollup;
  for_each_port(resolution, range, [&](PortEntries entries, const Cadence&) {
    for (const PortBlock::Entry* entry : entries) {
      try {
        decode_rollup(*entry, wanted, rollup);
      } catch (const CorruptData& cause) {
        pass_over({resolution, entry->start, sharding_.shard_of(entry->port.guid)}, cause.what());
        continue;
      }
      visit(entry->port, {entry->start, entry->start + window_length(resolution)}, rollup);
    }
  });
}

}  // namespace weft::storage
