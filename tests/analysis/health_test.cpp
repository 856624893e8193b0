#include <gmock/gmock.h>

#include <map>

#include "analysis/cables.h"
#include "analysis/health/monitor.h"
#include "tests/support/samples.h"

// Sequences of events that are too slow or too finely timed to play on a simulator.

namespace weft::analysis {
namespace {

using namespace samples;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr PortId kHostLink{kLeft, 1};
constexpr PortId kAdapter{kA, 1};

class HealthTest : public testing::Test {
 protected:
  HealthTest() {
    view_.routes = std::make_shared<const Routes>(two_switch_routes());
    view_.tables_read = std::make_shared<const ReadTimes>();
    discover(two_switch_nodes());
    run(2);
  }

  /// The sample fabric without the links at these ports, and without adapters that are left bare.
  static std::vector<Node> without(std::initializer_list<PortId> ends) {
    auto nodes = two_switch_nodes();
    for (Node& node : nodes) {
      std::erase_if(node.ports, [&](const Port& port) {
        return std::ranges::count(ends, port.peer) +
                   std::ranges::count(ends, PortId{node.guid, port.number}) >
               0;
      });
    }
    std::erase_if(nodes, [](const Node& node) { return node.ports.empty(); });
    return nodes;
  }

  void discover(std::vector<Node> nodes) {
    const FabricView before = view_;
    view_.layout =
        std::make_shared<const FabricLayout>(std::make_shared<const Topology>(std::move(nodes)));
    view_.discovered = at(seconds_ += 0.5);
    std::vector<PortState> ports(view_.topology().port_count());
    for (PortIndex port = 0; before.layout && port < ports.size(); ++port) {
      if (const auto old = before.topology().index_of(view_.topology().id(port)))
        ports[port] = (*before.ports)[*old];
    }
    view_.ports = std::make_shared<const std::vector<PortState>>(ports);
    monitor_.observe(view_);
  }

  /// Sweeps, `pause` seconds apart. Every port sends a little.
  void run(int sweeps, double pause = 1) {
    for (; sweeps > 0; --sweeps) {
      view_.last_sweep =
          SweepSummary{.started = at(seconds_ += pause), .interval = Milliseconds{1000}};
      std::vector<PortState> ports = *view_.ports;
      for (PortIndex port = 0; port < ports.size(); ++port) {
        count(view_.topology().id(port), Counter::kXmitData, 100);
        PortSample& counters = counters_[view_.topology().id(port)];
        counters.at = at(seconds_);
        if (!silent_) ports[port].last = counters;
      }
      view_.ports = std::make_shared<const std::vector<PortState>>(ports);
      monitor_.observe(view_);
      monitor_.expire(at(seconds_));
    }
  }

  void count(PortId port, Counter counter, std::uint64_t more) {
    PortSample& counters =
        counters_.try_emplace(port, PortSample{.port = port, .known = kAllCounters}).first->second;
    counters.set(counter, *counters.get(counter) + more);
  }

  void bounce() {
    for (const PortId end : {kHostLink, kAdapter}) count(end, Counter::kLinkDowned, 1);
  }
  void clear(PortId port) { counters_.erase(port); }
  void silence_everything() { silent_ = true; }

  std::vector<Event> events() {
    for (const Event& event : monitor_.book().take_changes())
      stored_[{event.at, event.kind, event.subject}] = event;
    std::vector<Event> all;
    all.reserve(stored_.size());
    for (const auto& [identity, event] : stored_) all.push_back(event);
    return all;
  }

  std::vector<std::string_view> open() {
    std::vector<std::string_view> kinds;
    for (const Event& incident : monitor_.book().open()) kinds.push_back(to_string(incident.kind));
    return kinds;
  }

  std::vector<SuspectCable> cables() { return rank_cables(view_, events()); }

 private:
  HealthPolicy policy_;
  HealthMonitor monitor_{policy_, {}};
  FabricView view_;
  double seconds_ = 0;
  bool silent_ = false;
  std::map<PortId, PortSample> counters_;
  std::map<std::tuple<Time, EventKind, PortId>, Event> stored_;
};

TEST_F(HealthTest, ABounceBetweenSweepsCountsOnceThoughBothEndsSawIt) {
  bounce();
  run(5);
  ASSERT_EQ(events().size(), 2);
  EXPECT_EQ(events()[0].value, 1);
  EXPECT_EQ(events()[1].kind, EventKind::kLinkUp);
  EXPECT_THAT(open(), IsEmpty());
}

TEST_F(HealthTest, ThreeBouncesAreFlappingUntilAQuietTimeHasPassed) {
  for (int times = 0; times < 3; ++times) {
    EXPECT_THAT(open(), IsEmpty());
    bounce();
    run(60);
  }
  EXPECT_THAT(open(), ElementsAre("link_flapping"));
  run(13, 60);
  EXPECT_THAT(open(), ElementsAre("link_flapping"));
  run(2, 60);
  EXPECT_THAT(open(), IsEmpty());
}

TEST_F(HealthTest, ASlowRebootThatRestartsTheLinkSeveralTimesIsNoFault) {
  discover(without({kHostLink}));
  run(30, 60);
  EXPECT_THAT(cables(), IsEmpty()) << "a host that is off is no bad cable either";
  clear(kAdapter);
  for (int times = 0; times < 3; ++times) {
    discover(two_switch_nodes());
    run(5);
    discover(without({kHostLink}));
    run(20);
  }
  discover(two_switch_nodes());
  run(5);
  EXPECT_THAT(open(), IsEmpty());
  EXPECT_THAT(cables(), IsEmpty());
  EXPECT_EQ(std::ranges::count(events(), EventKind::kHostRebooted, &Event::kind), 1);
}

TEST_F(HealthTest, ASwitchBehindOneLinkIsALinkDownThatNamesWhatIsCutOff) {
  discover(without({{kRight, 1}, {kRight, 3}}));
  ASSERT_THAT(open(), ElementsAre("link_down"));
  EXPECT_THAT(events()[0].message, HasSubstr("only way to right with 1 host"));
  run(25, 3600);
  EXPECT_THAT(open(), IsEmpty()) << "after a day it is taken to be meant";
}

TEST_F(HealthTest, ALinkIsHeldAgainstWhatItWasEvenIfItsPortsNowOfferLess) {
  auto slower = two_switch_nodes();
  for (Port* end : {slower[0].ports.data(), slower[2].ports.data()})
    end->rate = end->possible = {4, LinkSpeed::kQdr};
  discover(without({kHostLink}));
  discover(slower);
  ASSERT_THAT(open(), ElementsAre("link_degraded"));
  EXPECT_THAT(events().back().message, HasSubstr("it had 100 Gb/s before"));
  discover(two_switch_nodes());
  EXPECT_THAT(open(), IsEmpty());
}

TEST_F(HealthTest, ErrorsAreJudgedByTheHour) {
  for (int hours = 0; hours < 5; ++hours) {
    count(kHostLink, Counter::kSymbolErrors, 8);
    run(2, 1900);
  }
  EXPECT_THAT(open(), IsEmpty());
  for (int minutes = 0; minutes < 11; ++minutes) {
    count(kHostLink, Counter::kSymbolErrors, 1);
    run(1, 60);
  }
  EXPECT_THAT(open(), ElementsAre("port_errors"));
}

TEST_F(HealthTest, DiscardsAreAnIncidentButNoReasonToReplaceACable) {
  count(kHostLink, Counter::kXmitDiscards, 5000);
  run(1);
  EXPECT_THAT(open(), ElementsAre("port_errors"));
  EXPECT_THAT(cables(), IsEmpty());
}

TEST_F(HealthTest, AFabricThatFallsSilentIsOneIncident) {
  silence_everything();
  run(2);
  EXPECT_THAT(open(), IsEmpty());
  run(10);
  ASSERT_THAT(open(), ElementsAre("device_unresponsive"));
  EXPECT_THAT(events()[0].message, HasSubstr("6 of 6 devices"));
}

}  // namespace
}  // namespace weft::analysis
