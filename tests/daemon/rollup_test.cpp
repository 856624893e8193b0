#include <gmock/gmock.h>

#include "daemon/archivist.h"
#include "daemon/disk_queries.h"
#include "daemon/history_queries.h"
#include "storage/partitions.h"
#include "tests/daemon/stored_history.h"

namespace weft::daemon {
namespace {

using namespace samples;
using namespace std::chrono_literals;
using testing::HasSubstr;

constexpr PortId kUplink{kLeft, 3};
constexpr PortId kAdapter{kA, 1};
constexpr Metric kSent = rate_of(Counter::kXmitData);
constexpr double kEdr = 12.5e9;
constexpr double kUsual = kEdr / 10;
constexpr int kPeriod = 10;
constexpr int kBurstEnd = 100;
constexpr double kDay = 86'400;

/// Two ports send at a tenth of their rate, and the uplink at all of it in the sweep up to
/// kBurstEnd.
Sweep sweep(int second) {
  const double steady = kUsual * (second + 1000);
  const double burst = second >= kBurstEnd ? (kEdr - kUsual) * kPeriod : 0;
  return {.fabric = "f",
          .started = at(second),
          .samples = {sample(kAdapter, second, std::uint64_t(steady)),
                      sample(kUplink, second, std::uint64_t(steady + burst))},
          .interval = std::chrono::seconds{kPeriod}};
}

class RollupTest : public StoredHistory {
 protected:
  RollupTest() {
    const TopologyRecord topology{"f", at(-100), two_switches()};
    live_.apply(topology, at(0));
    store(topology);
  }

  void sweep_during(int from, int to) {
    std::vector<Record> records;
    for (int second = from; second <= to; second += kPeriod) records.emplace_back(sweep(second));
    store_all(records);
  }

  static web::HistoryQuery about(web::Scope scope, double to, Metric metric = kUtilization) {
    return {"f", std::move(scope), metric, {at(0), at(to)}};
  }

  web::Series uplink(double to, Milliseconds step) {
    return history_.series(about(std::vector{kUplink}, to), {step});
  }

  void age_by(double days) { enforce(database(), {}, at(days * kDay)); }
  HistoryQueries& history() { return history_; }
  FabricQueries& fabrics() { return fabrics_; }

 private:
  LiveState live_;
  FabricQueries fabrics_{live_, database()};
  HistoryQueries history_{fabrics_, live_, database()};
};

void expect_point(const SeriesPoint& point, double second, double mean, double peak,
                  double coverage) {
  EXPECT_EQ(point.at, at(second));
  EXPECT_NEAR(point.value.value(), mean, 1e-6) << second;
  EXPECT_NEAR(point.peak.value(), peak, 1e-4) << second;
  EXPECT_NEAR(point.coverage, coverage, 1e-6) << second;
}

TEST_F(RollupTest, AnswersTheSameBeforeAndAfterRollingUpAndAfterTheSamplesAreGone) {
  sweep_during(0, 150);
  sweep_during(240, 300);
  const auto check = [&](Resolution resolution) {
    const web::Series series = uplink(300, 1min);
    EXPECT_EQ(series.grounds.resolution, resolution);
    ASSERT_EQ(series.points.size(), 5);
    expect_point(series.points[0], 60, 0.1, 0.1, 1);
    expect_point(series.points[1], 120, 0.25, 1, 1);
    expect_point(series.points[2], 180, 0.1, 0.1, 0.5);
    EXPECT_EQ(series.points[3], SeriesPoint{at(240)});
  };
  check(Resolution::kRaw);
  roll_up_all();
  check(Resolution::kMinute);
  age_by(8);
  EXPECT_EQ(rows("counter_blocks") + rows("sweeps") + rows("staged_blocks"), 0);
  check(Resolution::kMinute);
  EXPECT_EQ(uplink(300, 1s).step, 1min);

  age_by(40);
  const web::Series hours = uplink(3600, 1min);
  EXPECT_EQ(hours.step, 1h);
  expect_point(hours.points.at(0), 3600, 0.1 + 0.9 * kPeriod / 210, 1, 210 / 3600.0);
  age_by(410);
  EXPECT_TRUE(uplink(3600, 1min).points.empty());
  EXPECT_EQ(rows("port_hours"), 0);
}

TEST_F(RollupTest, TakesInLateDataDownToTheSqlView) {
  const auto viewed = [&] {
    return query(
               "SELECT xmit_bytes::bigint, round(coverage * 3600), round(utilization_peak * 100),"
               " description, rcv_bytes FROM view_port_hours WHERE port = 3")
        .at(0);
  };
  sweep_during(0, 50);
  sweep_during(130, 180);
  roll_up_all();
  EXPECT_EQ(viewed()[1].integer(), 100);
  EXPECT_EQ(viewed()[2].integer(), 10);

  sweep_during(60, 120);
  expect_point(uplink(180, 1min).points.at(1), 120, 0.25, 1, 1);
  roll_up_all();
  for (const SeriesPoint& point : uplink(180, 1min).points) EXPECT_EQ(point.coverage, 1);
  EXPECT_EQ(viewed()[0].integer(), kUsual * 170 + kEdr * kPeriod);
  EXPECT_EQ(viewed()[1].integer(), 180);
  EXPECT_EQ(viewed()[2].integer(), 100);
  EXPECT_EQ(viewed()[3].text(), "left");
  EXPECT_TRUE(viewed()[4].is_null());
}

TEST_F(RollupTest, RollsUpDataThatComesAfterItsTimeHasExpired) {
  sweep_during(0, 130);
  roll_up_all();
  age_by(8);
  sweep_during(180, 240);
  age_by(8);
  EXPECT_EQ(rows("sweeps"), 7) << "they must wait to be rolled up";
  roll_up_all();
  age_by(8);
  EXPECT_EQ(rows("sweeps"), 0);
  const auto points = uplink(240, 1min).points;
  expect_point(points.at(2), 180, 0.1, 0.1, 10 / 60.0);
  expect_point(points.at(3), 240, 0.1, 0.1, 1);
}

TEST_F(RollupTest, ReplaysAMomentWithItsJobsFromRollups) {
  store(RoutesRecord{"f", at(0), {two_switch_routes()[kLeft], two_switch_routes()[kRight]}});
  sweep_during(0, 180);
  store(report("7", "a", 0, 0, 180, 1, std::uint64_t(kUsual * 180)));
  store(report("7", "c", 1, 0, 180));
  roll_up_all();
  age_by(8);
  EXPECT_EQ(rows("node_reports"), 0);

  const FabricView view = past(90);
  const PortIndex port = *view.topology().index_of(kUplink);
  EXPECT_EQ(view.resolution, 1min);
  EXPECT_NEAR((*view.ports)[port].rates.utilization.value(), 0.25, 1e-6);
  const JobLoad load = view.attribution->ports[port].jobs.at(0);
  EXPECT_EQ(view.attribution->jobs[load.job].id, "7");
  EXPECT_EQ(load.basis, Basis::kEstimated);
  EXPECT_NEAR(load.share.value(), 0.4, 1e-6);
  age_by(40);
  EXPECT_NEAR((*past(90).ports)[port].rates.utilization.value(), 0.15, 1e-6);
}

TEST_F(RollupTest, ForgetsOnlyTheTopologiesThatNoRetainedMomentNeeds) {
  auto nodes = two_switch_nodes();
  nodes[0].description = "renamed";
  store(TopologyRecord{"f", at(0), std::make_shared<const Topology>(nodes)});
  sweep_during(0, 60);
  roll_up_all();
  age_by(410);
  store(TopologyRecord{"f", at(-50), two_switches()});
  EXPECT_EQ(rows("node_versions"), 6);
  EXPECT_EQ(past(410 * kDay).topology(), Topology{nodes});
}

TEST_F(RollupTest, KeepsATierWithinItsBudgetAndWaitsForABackup) {
  for (const int start : {0, 5 * 3600, 9 * 3600}) sweep_during(start, start + 20);
  roll_up_all();
  const auto periods = [&] {
    return ask(
        [](storage::Connection& sql) { return storage::stored_periods(sql, StorageTier::kRaw); });
  };
  Retention retention;
  retention.of(StorageTier::kRaw).bytes = periods()[1].bytes + periods()[2].bytes;
  {
    storage::Connection backup{database_url()};
    backup.query("LOCK TABLE counter_blocks IN ACCESS SHARE MODE");
    backup.query("LOCK TABLE sweeps IN ACCESS SHARE MODE");
    enforce(database(), retention, at(kDay));
    EXPECT_EQ(periods().size(), 3);
    sweep_during(13 * 3600, 13 * 3600);
  }
  *retention.of(StorageTier::kRaw).bytes += periods()[3].bytes;
  enforce(database(), retention, at(kDay));
  EXPECT_EQ(periods().at(0).time.from, at(4 * 3600));
}

TEST_F(RollupTest, ReportsACorruptRollupAndMakesItAgain) {
  sweep_during(0, 180);
  roll_up_all();
  query(
      "UPDATE minute_blocks SET block = set_byte(block, 20, get_byte(block, 20) # 1)"
      " WHERE extract(minute FROM window_start AT TIME ZONE 'UTC') = 1");
  const web::Series damaged = uplink(180, 1min);
  EXPECT_EQ(damaged.grounds.corrupt_blocks, 1);
  EXPECT_EQ(damaged.points.at(1), SeriesPoint{at(120)});
  expect_point(damaged.points.at(2), 180, 0.1, 0.1, 1);
  const Latest retention{Retention{}};
  EXPECT_EQ((DiskQueries{fabrics(), retention, database()}.use({}).corrupt_blocks.at(0).window),
            at(60));
  roll_up_all();
  expect_point(uplink(180, 1min).points.at(1), 120, 0.25, 1, 1);
}

TEST_F(RollupTest, LosesOnlyTheSweepOfACorruptStagedBlock) {
  for (int second = 0; second <= 50; second += kPeriod) store(sweep(second));
  query("UPDATE staged_blocks SET block = 'x' WHERE ctid = (SELECT min(ctid) FROM staged_blocks)");
  roll_up_all();
  EXPECT_EQ(rows("corrupt_blocks"), 1);
  EXPECT_EQ(history().series(about(std::vector{kUplink}, 60), {}).points.size(), 4);
}

TEST_F(RollupTest, RanksAndSpreadsOverAnyRange) {
  sweep_during(0, 200);
  roll_up_all();
  const auto rows = history().top(about(web::WholeFabric{}, 195, kSent), {}).rows;
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(rows[0].name, "left");
  EXPECT_NEAR(rows[0].summary.total(), kUsual * 185 + kEdr * kPeriod, 1);
  EXPECT_NEAR(rows[1].summary.total(), kUsual * 195, 1);
  const auto hosts =
      history().top(about(web::WholeFabric{}, 195), {web::TopChoice::Group::kHost}).rows;
  EXPECT_THAT(hosts, testing::ElementsAre(testing::Field(&web::Ranking::Row::name, "a")));

  const web::Spread spread = history().spread(about(web::SwitchScope{"left"}, 200));
  EXPECT_EQ(spread.ports, 4);
  EXPECT_DOUBLE_EQ(spread.distribution.quantile(0.94).value(), 0.1);
  EXPECT_DOUBLE_EQ(spread.distribution.quantile(0.96).value(), 1);
}

TEST_F(RollupTest, RefusesTooMuchWithTheLimit) {
  Sweep fast = sweep(0);
  fast.interval = 1ms;
  store(fast);
  fast.started = at(6 * kDay);
  store(fast);
  const auto refused = [](const char* words) {
    return testing::ThrowsMessage<web::HttpError>(HasSubstr(words));
  };
  EXPECT_THAT([&] { uplink(7 * kDay, 1s); }, refused("the limit is 100000"));
  EXPECT_THAT([&] { uplink(7 * kDay, 10s); }, refused("the limit is 500 million"));
  EXPECT_NO_THROW(uplink(7 * kDay, 1h));
}

}  // namespace
}  // namespace weft::daemon
