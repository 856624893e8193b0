#include <gmock/gmock.h>

#include "model/read_plan.h"
#include "model/retention.h"
#include "model/rollup.h"
#include "model/scale_history.h"
#include "model/series.h"
#include "model/statistics.h"
#include "tests/support/samples.h"

namespace weft {
namespace {

using namespace samples;
using namespace std::chrono_literals;
using testing::ElementsAre;
using Readings = std::initializer_list<std::pair<double, int>>;
using enum Resolution;

constexpr PortId kPort{kLeft, 1};
constexpr Metric kSent = rate_of(Counter::kXmitData);

/// Of a port that had sent these bytes at these seconds.
std::vector<PortSample> samples_of(Readings readings) {
  std::vector<PortSample> made;
  for (const auto& [seconds, bytes] : readings) made.push_back(sample(kPort, seconds, bytes));
  return made;
}

Cadence every(Milliseconds period) {
  Cadence cadence;
  for (const int second : {-60, 0, 60}) cadence.note(at(second), period);
  return cadence;
}

std::vector<Stretch> rates_of(Readings readings) {
  std::vector<Stretch> rates;
  append_rates(samples_of(readings), every(1s), kSent.counters, rates);
  return rates;
}

Stretch steady(double from, double to, double value) {
  return {{at(from), at(to)}, 1, value, value};
}

TEST(Series, MarksAnOutageAndAResetAsGaps) {
  const auto rates = rates_of({{0, 0}, {1, 40}, {30, 400}, {31, 480}, {32, 0}, {33, 0}});
  EXPECT_THAT(point_for_each(rates, {at(0), at(100)}),
              ElementsAre(SeriesPoint{at(1), 40, 40, 1}, SeriesPoint{at(30)},
                          SeriesPoint{at(31), 80, 80, 1}, SeriesPoint{at(32)},
                          SeriesPoint{at(33), 0, 0, 1}));
}

TEST(Series, ShowsNoBurstWhereAClockWasPutBack) {
  EXPECT_THAT(rates_of({{0, 40}, {1, 80}, {1.5, 4000}, {2, 120}, {2.5, 4040}, {3, 160}, {4, 200}}),
              ElementsAre(steady(0, 1, 40), steady(3, 4, 40)));
}

TEST(Series, WeighsAStepsMeanByTimeAndKeepsItsPeak) {
  SeriesBuilder builder{kSent, {at(0), at(100)}, 4s};
  builder.add(kPort, rates_of({{0, 0}, {1, 400}, {3, 400}, {5, 480}, {13, 480}, {14, 500}}));
  EXPECT_THAT(std::move(builder).finish(1, at(100)),
              ElementsAre(SeriesPoint{at(4), 110, 400, 1}, SeriesPoint{at(8), 40, 40, 0.25},
                          SeriesPoint{at(12)}, SeriesPoint{at(16), 20, 20, 0.25}));
}

TEST(Series, AddsRatesAndAveragesFractions) {
  const auto point = [](Metric metric) {
    SeriesBuilder builder{metric, {at(0), at(4)}, 4s};
    builder.add({kA, 1}, std::array{steady(0, 2, 0.25)});
    builder.add({kB, 1}, std::array{steady(0, 2, 1)});
    builder.add({kA, 1}, std::array{steady(2, 4, 0.25)});
    return std::move(builder).finish(3, at(4));
  };
  EXPECT_THAT(point(kSent), ElementsAre(SeriesPoint{at(4), 1.25, 1, 0.5}));
  EXPECT_THAT(point(kUtilization), ElementsAre(SeriesPoint{at(4), 0.5, 1, 0.5}));
}

TEST(Series, JudgesEachMomentByTheLinkOfThatMoment) {
  Node node = two_switch_nodes()[0];
  ScaleHistory scales;
  scales.add(at(0), node);
  node.ports[0].rate.lanes = 1;
  scales.add(at(10), node);
  std::vector rates{steady(1, 2, 12.5e9 / 8), steady(11, 12, 12.5e9 / 8)};
  scales.convert(kPort, kUtilization, rates);
  EXPECT_THAT(rates, ElementsAre(steady(1, 2, 0.125), steady(11, 12, 0.5)));
  scales.convert({kRight, 1}, kUtilization, rates);
  EXPECT_TRUE(rates.empty());
}

TEST(Rollup, DividesAnIntervalBetweenWindowsWithoutLosingACount) {
  const auto samples = samples_of({{-20, 0}, {10, 4}, {40, 1204}, {70, 1232}});
  const auto minute = [&](int start) {
    return roll_up(samples, every(30s), {at(start), at(start + 60)});
  };
  EXPECT_EQ(minute(0)[Counter::kXmitData], (Tally{1 + 300 + 4, 60s, 10}));
  EXPECT_EQ(minute(0)[Counter::kRcvData].covered, 0s);
  Rollup all = minute(-60);
  all.add(minute(0));
  all.add(minute(60));
  EXPECT_EQ(all[Counter::kXmitData], (Tally{1232 / 4, 90s, 10}));
}

TEST(Rollup, CoversNeitherAnOutageNorAReset) {
  const Rollup rollup = roll_up(samples_of({{0, 40}, {1, 80}, {30, 4000}, {31, 0}, {32, 120}}),
                                every(1s), {at(0), at(60)});
  EXPECT_EQ(rollup[Counter::kXmitData], (Tally{40, 2s, 30}));
  EXPECT_EQ(rollup[Counter::kXmitWait], (Tally{0, 3s, 0}));
}

TEST(Distribution, WeighsByTime) {
  Distribution values;
  EXPECT_EQ(values.quantile(0.5), std::nullopt);
  values.add(std::array{steady(0, 90, 0), steady(90, 99, 0.3), steady(99, 100, 7e9)});
  EXPECT_EQ(values.quantile(0), 0);
  EXPECT_EQ(values.quantile(0.89), 0);
  EXPECT_EQ(values.quantile(0.95), 0.3);
  EXPECT_EQ(values.quantile(1), 7e9);
}

Reading reading(Resolution resolution, double from, double to) {
  return {resolution, {at(from), at(to)}};
}

TEST(ReadPlan, ReadsEdgesAndPendingWindowsFromFinerData) {
  const Holdings holdings{.pending_minutes = {at(7260)}};
  EXPECT_THAT(
      plan_readings({at(30), at(10'830)}, kHour, holdings),
      ElementsAre(reading(kRaw, 30, 60), reading(kMinute, 60, 3600), reading(kHour, 3600, 7200),
                  reading(kMinute, 7200, 7260), reading(kRaw, 7260, 7320),
                  reading(kMinute, 7320, 10'800), reading(kRaw, 10'800, 10'830)));
}

TEST(ReadPlan, ReadsWhatIsLeftOfAnExpiredTime) {
  EXPECT_THAT(plan_readings({at(-10), at(7230)}, kRaw, {.horizons = {{at(7200), at(3600), at(0)}}}),
              ElementsAre(reading(kHour, 0, 3600), reading(kMinute, 3600, 7200),
                          reading(kRaw, 7200, 7230)));
  EXPECT_THAT(plan_readings({at(0), at(7200)}, kHour, {.horizons = {{at(0), at(0), at(3600)}}}),
              ElementsAre(reading(kMinute, 0, 3600), reading(kHour, 3600, 7200)));
}

TEST(Retention, DropsByAgeOrSizeButNeverThePresent) {
  const std::vector<StoredPeriod> periods{
      {{at(0), at(10)}, 100}, {{at(10), at(20)}, 100}, {{at(20), at(30)}, 100}};
  EXPECT_EQ(count_expired(periods, {16s}, at(25)), 0);
  EXPECT_EQ(count_expired(periods, {15s}, at(25)), 1);
  EXPECT_EQ(count_expired(periods, {1h, 200}, at(25)), 1);
  EXPECT_EQ(count_expired(periods, {1s, 1}, at(25)), 2);
}

TEST(Retention, ForecastsByWhicheverLimitComesFirst) {
  EXPECT_EQ(forecast(10, true, {100s, 5000}).bytes, 1000);
  EXPECT_EQ(forecast(10, true, {100s, 500}).kept, 50s);
}

TEST(Retention, ReadsSizes) {
  EXPECT_EQ(parse_size("1.5GB"), 1'500'000'000);
  EXPECT_EQ(parse_size("2 MiB"), 2 << 20);
  for (const char* bad : {"", "10", "GB", "-1GB", "0B", "nanGB", "1e30TB", "5 gigs"}) {
    EXPECT_EQ(parse_size(bad), std::nullopt) << bad;
  }
}

}  // namespace
}  // namespace weft
