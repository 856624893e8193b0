#include "storage/share_store.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "runtime/log.h"
#include "storage/partitions.h"
#include "storage/varint.h"

namespace weft::storage {
namespace {

constexpr char kVersion = 1;
constexpr unsigned kShardBits = 4;
constexpr std::uint32_t kShards = 1 << kShardBits;
/// An entry's job is written as this much more, so that the two marks wrap round to 0 and 1.
constexpr std::uint32_t kMarks = 2;

std::uint32_t shard_of(PortId port) {
  return static_cast<std::uint32_t>(port.guid.value * 0x9e3779b97f4a7c15 >> (64 - kShardBits));
}

/// New numbers for the jobs that are needed, by their old ones.
std::map<std::uint32_t, std::uint32_t> needed_jobs(const PortShares& shares) {
  std::map<std::uint32_t, std::uint32_t> numbers;
  for (const PortShares::Entry& entry : shares.entries) {
    if (entry.job >= shares.jobs.size()) continue;
    numbers[entry.job];
    for (const std::uint32_t other : shares.jobs[entry.job].lookalikes) numbers[other];
  }
  std::uint32_t next = 0;
  for (auto& [old, number] : numbers) number = next++;
  return numbers;
}

std::uint32_t read_below(VarintReader& in, std::uint64_t limit) {
  const std::uint64_t value = in.number();
  if (value >= limit) throw CorruptData("a number is out of range");
  return static_cast<std::uint32_t>(value);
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

std::string encode_shares(const PortShares& shares) {
  const auto numbers = needed_jobs(shares);
  VarintWriter out;
  out.number(unix_ms(shares.during.from));
  out.number(shares.during.length().count());
  out.number(shares.tables_held ? 1 : 0);
  out.number(numbers.size());
  for (const auto& [old, number] : numbers) {
    auto [key, lookalikes] = shares.jobs[old];
    out.bytes(key.cluster);
    out.bytes(key.id);
    out.number(key.attempt);
    std::erase_if(lookalikes, [&](std::uint32_t other) { return !numbers.contains(other); });
    out.number(lookalikes.size());
    for (const std::uint32_t other : lookalikes) out.number(numbers.at(other));
  }
  out.number(shares.entries.size());
  Guid before;
  for (const PortShares::Entry& entry : shares.entries) {
    out.number(entry.port.guid.value - before.value);
    out.number(entry.port.port);
    out.number((entry.job < shares.jobs.size() ? numbers.at(entry.job) : entry.job) + kMarks);
    out.number(static_cast<std::uint64_t>(entry.basis));
    out.number(std::llround(entry.bytes));
    out.number(entry.bytes > 0 ? std::lround(100 * entry.unreported / entry.bytes) : 0);
    before = entry.port.guid;
  }
  return pack(kVersion, out, 1);
}

PortShares decode_shares(std::string_view block) {
  const std::string body = unpack(kVersion, block);
  VarintReader in{body};
  const auto time = [&] {
    return Milliseconds{std::min<std::uint64_t>(in.number(), unix_ms(kLatestTime))};
  };
  PortShares shares;
  shares.during.from = Time{time()};
  shares.during.to = shares.during.from + time();
  shares.tables_held = in.number() != 0;
  shares.jobs.resize(in.count());
  for (auto& [key, lookalikes] : shares.jobs) {
    key.cluster = in.bytes();
    key.id = in.bytes();
    key.attempt = static_cast<std::uint32_t>(in.number());
    lookalikes.resize(in.count());
    for (std::uint32_t& other : lookalikes) other = read_below(in, shares.jobs.size());
  }
  shares.entries.resize(in.count());
  Guid guid;
  for (PortShares::Entry& entry : shares.entries) {
    guid.value += in.number();
    entry.port = {guid, static_cast<PortNumber>(in.number())};
    entry.job = read_below(in, shares.jobs.size() + kMarks) - kMarks;
    entry.basis = static_cast<Basis>(read_below(in, std::uint64_t(Basis::kImported) + 1));
    entry.bytes = static_cast<float>(in.number());
    entry.unreported = entry.bytes * (static_cast<float>(read_below(in, 101)) / 100);
  }
  return shares;
}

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
