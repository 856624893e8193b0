#include "daemon/live_state.h"

#include <gtest/gtest.h>

#include "tests/support/samples.h"

namespace weft::daemon {
namespace {

using namespace samples;

constexpr PortId kUplink{kLeft, 3};

class LiveStateTest : public testing::Test {
 protected:
  LiveStateTest() {
    apply(TopologyRecord{"f", at(0), two_switches()});
    apply(RoutesRecord{"f", at(0), {two_switch_routes()[kLeft], two_switch_routes()[kRight]}});
  }

  void apply(const Record& record) { live_.apply(record, at(10)); }
  void sweep(double seconds, std::uint64_t bytes) {
    apply(
        Sweep{.fabric = "f", .started = at(seconds), .samples = {sample(kUplink, seconds, bytes)}});
  }

  FabricView view() { return *live_.attributed_view("f", at(10)); }
  PortIndex uplink() { return *live_.view("f")->topology().index_of(kUplink); }
  PortState state() { return (*live_.view("f")->ports)[uplink()]; }

 private:
  LiveState live_;
};

TEST_F(LiveStateTest, IgnoresABacklogAndRepeats) {
  sweep(5, 400);
  sweep(6, 1200);
  sweep(2, 0);
  sweep(6, 1200);
  EXPECT_EQ(state().rates.xmit, BytesPerSecond{800});
  apply(TopologyRecord{"f", at(-5), std::make_shared<const Topology>()});
  EXPECT_EQ(view().topology(), *two_switches());
}

TEST_F(LiveStateTest, ShowsAPortThatDidNotAnswerAsUnknown) {
  sweep(1, 0);
  sweep(2, 400);
  apply(Sweep{.fabric = "f", .started = at(3), .failed = 1});
  EXPECT_EQ(state().rates.utilization, std::nullopt);
  EXPECT_EQ(state().last->at, at(2));
}

TEST_F(LiveStateTest, RecoversFromAClockThatRanAhead) {
  sweep(90000, 0);
  sweep(8, 400);
  sweep(9, 800);
  EXPECT_EQ(state().rates.xmit, BytesPerSecond{400});
}

TEST_F(LiveStateTest, KeepsAPortsCountersWhenOthersComeAndGo) {
  sweep(1, 0);
  auto nodes = two_switch_nodes();
  nodes[0].ports.erase(nodes[0].ports.begin());
  nodes[2].ports.clear();
  apply(TopologyRecord{"f", at(1.5), std::make_shared<const Topology>(nodes)});
  sweep(2, 400);
  EXPECT_EQ(state().rates.xmit, BytesPerSecond{400});
}

TEST_F(LiveStateTest, CountsAReportOnceHoweverOftenItIsSent) {
  for (int second = 0; second <= 9; ++second) sweep(second, second * 1000UL);
  for (int times = 0; times < 2; ++times) {
    apply(report("7", "a", 0, 0, 10, 1, 5000));
    apply(report("7", "c", 1, 0, 10));
  }
  EXPECT_NEAR(*view().attribution->ports[uplink()].jobs.at(0).share, 0.5, 1e-9);
}

}  // namespace
}  // namespace weft::daemon
