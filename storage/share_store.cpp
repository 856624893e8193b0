#include "storage/share_store.h"

#include <algorithm>

#include "runtime/compression.h"
#include "runtime/log.h"
#include "storage/partitions.h"

namespace weft::storage {
namespace {

constexpr unsigned kShardBits = 4;
constexpr std::uint32_t kShards = 1 << kShardBits;

std::uint32_t shard_of(PortId port) {
  return static_cast<std::uint32_t>(port.guid.value * 0x9e3779b97f4a7c15 >> (64 - kShardBits));
}

void add_block(std::vector<PortShares>& slices, PortShares block, std::optional<PortId> only) {
  if (only) {
    std::erase_if(block.entries,
                  [&](const PortShares::Entry& entry) { return entry.port != only; });
    // Sheds the other ports' jobs.
    block = decode_shares(encode_shares(block));
  }
  if (!slices.empty() && slices.back().during == block.during) {
    slices.back() = slices.back() + block;
  } else {
    slices.push_back(std::move(block));
  }
}

}  // namespace

void store_shares(Connection& sql, const std::string& fabric, const PortShares& shares) {
  add_partitions(sql, StorageTier::kReports, shares.during.to);
  // An empty shard is stored too: it says that its ports were idle, and not unknown.
  std::vector<PortShares> shards(kShards, {shares.during, shares.tables_held, shares.jobs});
  for (const PortShares::Entry& entry : shares.entries)
    shards[shard_of(entry.port)].entries.push_back(entry);
  for (std::uint32_t shard = 0; shard < kShards; ++shard) {
    sql.query("INSERT INTO port_shares VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
              {fabric, shard, shares.during.to, Bytes{encode_shares(shards[shard])}});
  }
}

std::vector<PortShares> read_shares(Connection& sql, const std::string& fabric,
                                    std::optional<PortId> port, TimeRange range, std::size_t most) {
  // A large fabric's blocks are large, so few are held at once.
  constexpr std::size_t kSlicesAtOnce = 64;
  std::vector<std::uint32_t> shards;
  for (std::uint32_t shard = 0; shard < kShards; ++shard) {
    if (!port || shard_of(*port) == shard) shards.push_back(shard);
  }
  const Rows ends = sql.query(
      "SELECT unix_ms(max(until)) FROM (SELECT until, ntile($4) OVER (ORDER BY until) AS part"
      "  FROM port_shares WHERE fabric = $1 AND shard = 0 AND until BETWEEN $2 AND $3) slices"
      " GROUP BY part UNION (SELECT unix_ms(until) FROM port_shares"
      "  WHERE fabric = $1 AND shard = 0 AND until > $3 ORDER BY until LIMIT 1) ORDER BY 1",
      {fabric, range.from, range.to, most});
  std::vector<PortShares> slices;
  for (auto next = ends.begin(); next != ends.end();) {
    std::vector<Time> some;
    for (; next != ends.end() && some.size() < kSlicesAtOnce; ++next)
      some.push_back(next->at(0).time());
    for (const Row& row :
         sql.query("SELECT block FROM port_shares WHERE fabric = $1 AND shard = ANY($2::int[])"
                   " AND until = ANY($3::timestamptz[]) ORDER BY until",
                   {fabric, shards, some})) {
      try {
        add_block(slices, decode_shares(row[0].bytes()), port);
      } catch (const CorruptData& cause) {
        log::error("passing over corrupt shares of ports: {}", cause.what());
      }
    }
  }
  return slices;
}

}  // namespace weft::storage
