#include "storage/staging.h"

#include <algorithm>
#include <map>

#include "runtime/in_parallel.h"
#include "storage/counter_block.h"
#include "storage/counter_store.h"

namespace weft::storage {
namespace {

/// A staged block is kept for a minute, so it is not worth entropy coding.
constexpr int kFastestLevel = -20;

/// The port is copied, so that sorting and merging need not touch the far larger samples.
struct Placed {
  PortId port;
  const PortSample* sample;
};

/// What one sweep read of one shard.
using Run = std::vector<Placed>;

struct Minute {
  TimeRange times;
  Milliseconds period{};
  std::vector<std::vector<Run>> shards;
};

void deal(const Sweep& sweep, const Sharding& sharding, std::map<Time, Minute>& minutes) {
  const Milliseconds period = period_of(summarize(sweep));
  std::vector<Time> begun;
  auto current = minutes.end();
  for (const PortSample& sample : sweep.samples) {
    const Time start = std::chrono::floor<std::chrono::minutes>(sample.at);
    if (current == minutes.end() || current->first != start) {
      current = minutes.try_emplace(start, TimeRange{sample.at, sample.at}).first;
      if (std::ranges::count(begun, start) == 0) {
        begun.push_back(start);
        current->second.period = std::max(current->second.period, period);
        current->second.shards.resize(sharding.count());
        for (auto& runs : current->second.shards)
          runs.emplace_back().reserve(2 * sweep.samples.size() / sharding.count());
      }
    }
    Minute& minute = current->second;
    minute.times = {std::min(minute.times.from, sample.at), std::max(minute.times.to, sample.at)};
    minute.shards[sharding.shard_of(sample.port.guid) - sharding.count()].back().push_back(
        {sample.port, &sample});
  }
}

void prefetch(const PortSample& sample) {
  constexpr std::size_t kValuesInCacheLine = 8;
  __builtin_prefetch(&sample);
  for (std::size_t c = kValuesInCacheLine / 2; c < kCounterCount; c += kValuesInCacheLine)
    __builtin_prefetch(&sample.values[c]);
}

/// Empty if the runs are. A sweep reads a port once, but nothing is lost if it has more.
std::string encode(std::vector<Run>& runs, Time start) {
  std::vector<std::span<const Placed>> rests;
  for (Run& run : runs) {
    if (!std::ranges::is_sorted(run, {}, &Placed::port))
      std::ranges::stable_sort(run, {}, &Placed::port);
    if (!run.empty()) rests.emplace_back(run);
  }
  if (rests.empty()) return {};
  CounterBlockWriter block{start};
  std::vector<PortSample> samples;
  while (!rests.empty()) {
    const PortId port = std::ranges::min(rests, {}, [](auto rest) { return rest[0].port; })[0].port;
    samples.clear();
    for (auto& rest : rests) {
      for (; !rest.empty() && rest[0].port == port; rest = rest.subspan(1))
        samples.push_back(*rest[0].sample);
    }
    std::erase_if(rests, [](auto rest) { return rest.empty(); });
    for (const auto rest : rests) prefetch(*rest[0].sample);
    if (!std::ranges::is_sorted(samples, {}, &PortSample::at))
      std::ranges::stable_sort(samples, {}, &PortSample::at);
    block.add(samples);
  }
  return block.finish(kFastestLevel);
}

}  // namespace

std::vector<StagedMinute> encode_by_minute(std::span<const Sweep* const> sweeps,
                                           const Sharding& sharding) {
  std::map<Time, Minute> minutes;
  for (const Sweep* sweep : sweeps) deal(*sweep, sharding, minutes);
  std::vector<StagedMinute> encoded;
  for (auto& entry : minutes) {
    Minute& minute = entry.second;
    std::vector<std::string> blocks(minute.shards.size());
    for_each_index(blocks.size(), sweeps.size() > 1,
                   [&](std::size_t i) { blocks[i] = encode(minute.shards[i], minute.times.from); });
    StagedMinute& staged = encoded.emplace_back(minute.times, minute.period);
    for (int i = 0; i < sharding.count(); ++i) {
      if (blocks[i].empty()) continue;
      staged.shards.push_back(sharding.count() + i);
      staged.blocks.push_back(std::move(blocks[i]));
    }
  }
  return encoded;
}

}  // namespace weft::storage
