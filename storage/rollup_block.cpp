#include "storage/rollup_block.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace weft::storage {
namespace {

constexpr double kPeakSteps = 10'000;

Milliseconds read_covered(VarintReader& in) {
  const std::uint64_t ms = in.number();
  if (ms > std::uint64_t(Milliseconds{std::chrono::hours{1}}.count())) {
    throw CorruptData("a rollup covers more than an hour");
  }
  return Milliseconds{ms};
}

}  // namespace

void RollupBlockWriter::add(PortId port, const Rollup& rollup) {
  const Milliseconds covered = rollup.covered();
  CounterMask partial = 0;
  CounterMask moving = 0;
  for (const Counter counter : kCounters) {
    if (rollup[counter].covered != covered) partial |= mask_of(counter);
    if (rollup[counter].increase > 0) moving |= mask_of(counter);
  }
  body_.clear();
  body_.number(covered.count());
  body_.number(partial);
  body_.number(moving);
  for (const Counter counter : kCounters) {
    const Tally& tally = rollup[counter];
    if ((partial & mask_of(counter)) != 0) body_.number(tally.covered.count());
    if (tally.increase == 0) continue;
    body_.number(tally.increase);
    body_.number(std::llround(std::clamp(tally.peak / tally.mean() - 1, 0.0, 1e12) * kPeakSteps));
  }
  block_.add(port, body_.written());
}

void decode_rollup(const PortBlock::Entry& entry, CounterMask wanted, Rollup& rollup) {
  VarintReader in{entry.body};
  const Milliseconds covered = read_covered(in);
  const std::uint64_t partial = in.number();
  const std::uint64_t moving = in.number();
  for (std::uint64_t rest = partial | moving | wanted; (rest & wanted) != 0; rest &= rest - 1) {
    const int c = std::countr_zero(rest);
    Tally tally{.covered = (partial >> c & 1) != 0 ? read_covered(in) : covered};
    if ((moving >> c & 1) != 0) {
      if (tally.covered == Milliseconds{}) throw CorruptData("a counter moves in no time");
      tally.increase = in.number();
      tally.peak = tally.mean() * (1 + static_cast<double>(in.number()) / kPeakSteps);
    }
    if ((wanted >> c & 1) != 0) rollup.tallies[c] = tally;
  }
}

}  // namespace weft::storage
