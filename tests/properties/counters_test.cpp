#include "model/metric.h"
#include "tests/properties/draws.h"
#include "tests/support/samples.h"
#include "wire/codec.h"

// The codec of stored blocks has its seeded tests in tests/storage/block_test.cpp.

namespace weft {
namespace {

using namespace samples;

PortSample any_sample(Draws& draw, Time time) {
  PortSample made{.port = {{draw.wide()}, draw.between<PortNumber>(1, 254)}, .at = time};
  for (const Counter counter : kCounters) {
    const unsigned bits = draw.among(std::array{4U, 8U, 16U, 32U, 64U});
    if (!draw.one_in(4)) made.set(counter, draw.wide() & (~std::uint64_t{0} >> (64 - bits)), bits);
  }
  return made;
}

Sweep any_sweep(Draws& draw) {
  Sweep sweep{.fabric = "lab",
              .started = at(draw.between(0, 86'400)),
              .duration = std::chrono::microseconds{draw.between(0, 60'000'000)},
              .failed = draw.between(0U, 100'000U),
              .interval = Milliseconds{draw.between(0, 3'600'000)},
              .requests = {.sent = draw.wide(), .malformed = draw.wide()}};
  for (int left = draw.between(0, 30); left > 0; --left)
    sweep.samples.push_back(
        any_sample(draw, sweep.started + Milliseconds{draw.between(0, 60'000)}));
  return sweep;
}

TEST(BatchProperty, DecodingUndoesEncoding) {
  for_all_seeds([](Draws& draw) {
    const Sweep sweep = any_sweep(draw);
    NodeReport report = full_report();
    report.world_size = draw.between(8U, kMostRanks);
    for (int left = draw.between(0, 20); left > 0; --left) {
      report.ranks[0].peers.push_back({.peer = draw.between(0U, report.world_size - 1),
                                       .bytes = draw.wide(),
                                       .messages = draw.wide()});
    }
    const Batch sent{"sender", draw.wide() >> 2, {sweep, report}};
    const Batch received = wire::decode(wire::encode(sent));
    EXPECT_EQ(received.sequence, sent.sequence);
    ASSERT_EQ(received.records.size(), 2U);
    EXPECT_TRUE(std::get<Sweep>(received.records[0]) == sweep);
    EXPECT_TRUE(std::get<NodeReport>(received.records[1]) == report);
  });
}

TEST(BatchProperty, ABatchThatIsCutShortIsRefused) {
  for_all_seeds([](Draws& draw) {
    std::string bytes = wire::encode({"sender", 1, {any_sweep(draw)}});
    bytes.resize(draw.between<std::size_t>(0, bytes.size() - 1));
    EXPECT_THROW(wire::decode(bytes), wire::BadBatch);
  });
}

TEST(RateProperty, AnyTwoReadingsGiveSaneRatesOrNone) {
  for_all_seeds([](Draws& draw) {
    const PortSample before = any_sample(draw, at(1));
    const PortSample after = any_sample(draw, at(draw.between(0, 4)));
    for (const Counter counter : kCounters) {
      const bool tells = after.at > before.at && before.get(counter) &&
                         after.get(counter) >= before.get(counter) && !after.is_saturated(counter);
      const auto rate = per_second(before, after, counter);
      ASSERT_EQ(rate.has_value(), tells);
      EXPECT_GE(rate.value_or(0), 0);
    }
    const PortRates rates = rates_between(before, after, {BytesPerSecond{12.5e9}, {128}});
    for (const double fraction : {rates.utilization.value_or(0), rates.stall.value_or(0)})
      EXPECT_TRUE(fraction >= 0 && fraction <= 1) << fraction;
  });
}

TEST(RateProperty, RatesAddUpToWhatWasSentHoweverHighTheCounterAndUnevenTheReplies) {
  for_all_seeds([](Draws& draw) {
    std::vector<PortSample> readings{{.at = at(0)}};
    std::uint64_t words = draw.wide() >> 1;
    readings[0].set(Counter::kXmitData, words);
    double sent = 0;
    for (int left = draw.between(1, 60); left > 0; --left) {
      const auto step = draw.between<std::uint64_t>(0, draw.one_in(2) ? 10 : 10'000'000'000);
      sent += 4 * double(step);
      readings.push_back({.at = readings.back().at + Milliseconds{draw.between(1, 3000)}});
      readings.back().set(Counter::kXmitData, words += step);
    }
    Cadence cadence;
    cadence.note(at(0), std::chrono::seconds{1});
    std::vector<Stretch> rates;
    append_rates(readings, cadence, mask_of(Counter::kXmitData), rates);
    double integral = 0;
    for (const Stretch& rate : rates) integral += rate.mean * rate.covered_seconds();
    EXPECT_NEAR(integral, sent, sent * 1e-12);
  });
}

}  // namespace
}  // namespace weft
