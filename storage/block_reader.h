#pragma once

#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "model/read_plan.h"
#include "model/rollup.h"
#include "storage/port_block.h"
#include "storage/sharding.h"

namespace weft::storage {

/// `counter_blocks`, `minute_blocks` or `hour_blocks`.
std::string block_table(Resolution resolution);

/// Where a block is stored.
struct BlockPlace {
  Resolution resolution = Resolution::kRaw;
  Time window;
  Shard shard = 0;

  auto operator<=>(const BlockPlace&) const = default;
};

/// Lists the block in `corrupt_blocks` and logs it, unless that has been done. A rollup is then
/// made again from the finer data.
void report_corrupt(Connection& sql, const std::string& fabric, const BlockPlace& place,
                    const std::string& cause);

/// Reads some ports of one fabric, a bounded number of blocks at a time. A corrupt block is
/// reported and leaves a gap. Visitors may use the connection.
class BlockReader {
 public:
  using SamplesVisitor = std::function<void(std::span<const PortSample>, const Cadence&)>;
  using RollupVisitor = std::function<void(PortId, TimeRange window, const Rollup&)>;

  BlockReader(Connection& sql, std::string fabric, PortFilter filter = {});

  /// Visits each port once, with all its samples within the range, which should be no longer than
  /// an hour or so.
  void read_samples(TimeRange range, CounterMask wanted, const SamplesVisitor& visit);

  /// Visits the windows that begin within the range, port by port and then in order of time. Only
  /// the `wanted` tallies are set. There should be no more than a few thousand windows.
  void read_rollups(Resolution resolution, TimeRange range, CounterMask wanted,
                    const RollupVisitor& visit);

  const Sharding& sharding() const { return sharding_; }
  /// Those that it reads: at first, all that the filter touches.
  const std::vector<Shard>& shards() const { return shards_; }
  void narrow_to(std::span<const Shard> shards) { shards_.assign(shards.begin(), shards.end()); }

  std::size_t corrupt_blocks() const { return corrupt_.size(); }

 private:
  struct Fetched {
    std::map<Shard, std::vector<PortBlock>> blocks;
    Cadence cadence;
  };

  Fetched fetch(Resolution resolution, std::span<const Shard> shards, TimeRange starts);
  void for_each_port(Resolution resolution, TimeRange starts,
                     const std::function<void(PortEntries, const Cadence&)>& visit);
  void pass_over(const BlockPlace& place, const std::string& cause);

  Connection& sql_;
  std::string fabric_;
  PortFilter filter_;
  Sharding sharding_;
  std::vector<Shard> shards_;
  std::set<BlockPlace> corrupt_;
};

}  // namespace weft::storage
