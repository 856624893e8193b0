#include <gtest/gtest.h>

#include <random>

#include "runtime/compression.h"
#include "storage/counter_block.h"
#include "storage/report_codec.h"
#include "tests/support/golden.h"
#include "tests/support/samples.h"

namespace weft::storage {
namespace {

using namespace samples;
using Samples = std::vector<PortSample>;

Samples decoded(std::string_view block, std::optional<PortId> only = std::nullopt) {
  Samples all;
  decode_block(block, only,
               [&](auto series) { all.insert(all.end(), series.begin(), series.end()); });
  return all;
}

/// Counters that climb, stand, jump to extremes, saturate and come and go.
Samples unruly(std::uint64_t seed) {
  std::mt19937_64 random{seed};
  Samples made;
  for (const PortId port : {PortId{kA, 1}, {kLeft, 1}, {kLeft, 200}, {kRight, 3}}) {
    Time time = at(0);
    for (auto left = random() % 9 + 1; left > 0; --left) {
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

TEST(CounterBlock, LosesNothing) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    EXPECT_EQ(decoded(encode_block(unruly(seed))), unruly(seed)) << "seed " << seed;
  }
}

TEST(CounterBlock, ReadsOnePortAlone) {
  Samples wanted = unruly(1);
  std::erase_if(wanted, [](const PortSample& one) { return one.port != PortId{kLeft, 200}; });
  EXPECT_EQ(decoded(encode_block(unruly(1)), PortId{kLeft, 200}), wanted);
}

TEST(CounterBlock, ReadsTheFirstVersion) {
  EXPECT_EQ(decoded(golden("counter-block-1.bin", encode_block(unruly(1)))), unruly(1));
}

TEST(CounterBlock, NoticesDamage) {
  const std::string block = encode_block(unruly(2));
  for (std::size_t size = 0; size < block.size(); size += 7) {
    EXPECT_THROW(decoded(block.substr(0, size)), CorruptData);
  }
  std::string flipped = block;
  flipped[flipped.size() / 2] ^= 1;
  EXPECT_THROW(decoded(flipped), CorruptData);
}

TEST(StoredReport, LosesNothing) {
  EXPECT_EQ(decode_report(encode_report(full_report())), full_report());
  EXPECT_EQ(decode_report(encode_report({})), NodeReport{});
}

TEST(StoredReport, ReadsTheFirstVersion) {
  EXPECT_EQ(decode_report(golden("report-1.bin", encode_report(full_report()))), full_report());
}

}  // namespace
}  // namespace weft::storage
