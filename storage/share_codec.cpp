#include <cmath>
#include <map>

#include "storage/share_store.h"
#include "storage/varint.h"

namespace weft::storage {
namespace {

constexpr char kVersion = 1;
/// An entry's job is written as this much more, so that the two marks wrap round to 0 and 1.
constexpr std::uint32_t kMarks = 2;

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

}  // namespace weft::storage
