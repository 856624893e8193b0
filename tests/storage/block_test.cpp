#include <gtest/gtest.h>

#include <random>

#include "storage/counter_block.h"
#include "storage/rollup_block.h"
#include "tests/support/golden.h"
#include "tests/support/samples.h"

namespace weft::storage {
namespace {

using namespace samples;
using namespace std::chrono_literals;
using Samples = std::vector<PortSample>;

std::string encoded(const Samples& samples) {
  CounterBlockWriter block{at(0)};
  for (auto first = samples.begin(); first != samples.end();) {
    const auto end =
        std::find_if(first, samples.end(), [&](const auto& s) { return s.port != first->port; });
    block.add({first, end});
    first = end;
  }
  return block.finish();
}

Samples decoded(std::string_view stored, SampleDecoder decoder = SampleDecoder{}) {
  Samples all;
  const PortBlock block{stored};
  for (const PortBlock::Entry& entry : block.entries()) {
    decoder.clear();
    decoder.add(entry);
    std::ranges::copy(decoder.samples(), std::back_inserter(all));
  }
  return all;
}

/// Counters that climb, stand, jump to extremes, saturate and come and go.
Samples unruly(std::uint64_t seed) {
  std::mt19937_64 random{seed};
  Samples made;
  for (const PortId port : {PortId{kA, 1}, {kLeft, 1}, {kLeft, 200}, {kRight, 3}}) {
    Time time = at(0);
    for (auto left = random() % 40 + 1; left > 0; --left) {
      time += Milliseconds{random() % 2000 + 1};
      PortSample next{.port = port, .at = time};
      for (const Counter counter : kCounters) {
        const std::array<std::uint64_t, 4> values{0, 7, ~std::uint64_t{0}, random()};
        const auto choice = random() % (std::size_t(counter) % 5 + 1);
        if (choice < values.size()) next.set(counter, values[choice]);
      }
      made.push_back(next);
    }
  }
  return made;
}

/// A minute of a port whose packets are all full, with steps that vary by `bits` bits.
Samples busy(unsigned bits) {
  std::mt19937_64 random{bits};
  Samples made;
  std::uint64_t packets = 0;
  for (int second = 0; second < 60; ++second) {
    packets += 1'000'000 + (random() >> (64 - bits));
    PortSample& next = made.emplace_back(sample({kRight, 4}, second, 0));
    next.set(Counter::kXmitData, packets * 1024);
    next.set(Counter::kXmitPackets, packets);
    next.set(Counter::kUnicastXmitPackets, packets - 1);
  }
  return made;
}

TEST(CounterBlock, LosesNothing) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    EXPECT_EQ(decoded(encoded(unruly(seed))), unruly(seed)) << "seed " << seed;
  }
  for (unsigned bits = 1; bits <= 64; ++bits) EXPECT_EQ(decoded(encoded(busy(bits))), busy(bits));
}

TEST(CounterBlock, SpendsNextToNothingOnACounterThatFollowsAnother) {
  constexpr unsigned kBits = 16;
  EXPECT_LT(encoded(busy(kBits)).size(), 60 * (kBits + 10 + 1) / 8 + 100);
}

TEST(CounterBlock, ReadsOneCounterOfSomeTimeAlone) {
  const TimeRange range{at(1), at(9)};
  for (const Samples& all : {unruly(1), unruly(4), busy(20)}) {
    for (const Counter counter : kCounters) {
      Samples wanted;
      for (const PortSample& whole : all) {
        if (whole.at < range.from || whole.at > range.to) continue;
        PortSample& part = wanted.emplace_back(PortSample{whole.port, whole.at});
        if (const auto value = whole.get(counter)) part.set(counter, *value);
      }
      EXPECT_EQ(decoded(encoded(all), SampleDecoder{range, mask_of(counter)}), wanted);
    }
  }
}

TEST(CounterBlock, ReadsTheFirstVersion) {
  Samples all = unruly(1);
  std::ranges::copy(busy(12), std::back_inserter(all));
  all.push_back(sample({kRight, 5}, 7, 400));
  EXPECT_EQ(decoded(golden("counter-block-1.bin", encoded(all))), all);
}

TEST(CounterBlock, NoticesDamage) {
  const std::string block = encoded(unruly(2));
  for (std::size_t size = 0; size < block.size(); size += 37) {
    EXPECT_THROW(decoded(block.substr(0, size)), CorruptData);
  }
  std::string flipped = block;
  flipped[flipped.size() / 2] ^= 1;
  EXPECT_THROW(decoded(flipped), CorruptData);
}

TEST(CounterBlock, KeepsNothingOfAPortThatIsCutShort) {
  const PortBlock block{encoded(busy(9))};
  PortBlock::Entry entry = block.entries()[0];
  SampleDecoder decoder;
  while (!entry.body.empty()) {
    entry.body.remove_suffix(1);
    EXPECT_THROW(decoder.add(entry), CorruptData);
    EXPECT_TRUE(decoder.samples().empty());
  }
}

TEST(RollupBlock, ReadsTheFirstVersion) {
  Rollup rollup;
  for (Tally& tally : rollup.tallies) tally.covered = 50s;
  rollup.tallies[std::size_t(Counter::kXmitData)] = {50ULL << 40, 50s, 0x3p40};
  rollup.tallies[std::size_t(Counter::kXmitWait)] = {8, 2s, 6};
  rollup.tallies[std::size_t(Counter::kQp1Dropped)] = {};
  RollupBlockWriter writer{at(60)};
  writer.add({kRight, 7}, rollup);

  for (const std::string& stored :
       {writer.finish(), golden("rollup-block-1.bin", writer.finish())}) {
    const PortBlock block{stored};
    const PortBlock::Entry entry = block.entries()[0];
    EXPECT_EQ(entry.port, (PortId{kRight, 7}));
    EXPECT_EQ(entry.start, at(60));
    Rollup read;
    decode_rollup(entry, mask_of(Counter::kXmitWait), read);
    EXPECT_EQ(read[Counter::kXmitWait], rollup[Counter::kXmitWait]);
    decode_rollup(entry, kAllCounters, read);
    EXPECT_EQ(read, rollup);
  }
}

}  // namespace
}  // namespace weft::storage
