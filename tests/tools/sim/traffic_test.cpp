#include "tools/sim/traffic.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <set>

#include "runtime/failure.h"
#include "runtime/files.h"
#include "tools/sim/fat_tree.h"
#include "tools/sim/fault_schedule.h"
#include "tools/sim/job_records.h"
#include "tools/sim/scenario_file.h"

namespace weft::sim {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::StartsWith;

auto near(const std::vector<double>& values) {
  return testing::Pointwise(testing::DoubleNear(1e-6), values);
}

TEST(FairShare, GivesWhatOneFlowLeavesToTheOthersByWeight) {
  const std::vector<Flow> flows{{{0}, 1, 10}, {{0}, 1, 100}, {{0}, 2, 100}, {{0}, 1, 0}};
  const Shares shares = share_links(flows, std::vector{100.0});
  EXPECT_THAT(shares.flow_rates, near({10, 30, 60, 0}));
  EXPECT_THAT(shares.port_waits, near({0}));
}

TEST(FairShare, LetsAFlowUseWhatAnEarlierBottleneckLeaves) {
  const std::vector<Flow> flows{{{0, 2}, 1, 100}, {{1, 2}, 1, 100}};
  const Shares shares = share_links(flows, std::vector{20.0, 100.0, 100.0});
  EXPECT_THAT(shares.flow_rates, near({20, 80}));
  EXPECT_THAT(shares.port_waits, near({0, 20, 0}));
}

TEST(FairShare, BackPressureSlowsFlowsThatNeverCrossTheRoot) {
  // Four flows meet at port 0. The fifth shares only feeder 1, and the sixth only the fifth's
  // first link. The seventh shares the fifth's last link, which is beyond the jam.
  const std::vector<Flow> flows{{{1, 0}, 1, 100}, {{2, 0}, 1, 100},    {{3, 0}, 1, 100},
                                {{4, 0}, 1, 100}, {{5, 1, 6}, 1, 100}, {{5, 7}, 1, 100},
                                {{8, 6}, 1, 60}};
  const Shares shares = share_links(flows, std::vector(9, 100.0));
  EXPECT_THAT(shares.flow_rates, near({25, 25, 25, 25, 25, 25, 60}));
  EXPECT_THAT(shares.port_rates, near({100, 50, 25, 25, 25, 50, 85, 25, 60}));
  EXPECT_THAT(shares.port_waits, near({0, 50, 75, 75, 75, 50, 0, 0, 0}));
}

TEST(Pattern, NamesEachRanksPeers) {
  EXPECT_THAT(peers_of(Pattern::kRing, 3, 4), ElementsAre(0));
  EXPECT_THAT(peers_of(Pattern::kHalo, 0, 12), ElementsAre(1, 3, 4, 8));
  EXPECT_THAT(peers_of(Pattern::kHalo, 0, 5), ElementsAre(1, 4));
  EXPECT_THAT(peers_of(Pattern::kAllToAll, 1, 3), ElementsAre(0, 2));
  EXPECT_THAT(peers_of(Pattern::kIncast, 2, 3), ElementsAre(0));
  EXPECT_THAT(peers_of(Pattern::kIncast, 0, 3), ElementsAre());
  EXPECT_THAT(peers_of(Pattern::kPairs, 3, 5), ElementsAre(1));
  EXPECT_THAT(peers_of(Pattern::kPairs, 4, 5), ElementsAre());
}

/// On hosts n001 to n008, whose ports have the indices 0 to 7.
Traffic traffic_of(std::string_view scenario) {
  return {Fabric{make_fat_tree(8, 4)}, read_scenario(scenario, "s.toml")};
}

TEST(Scenario, NamesTheLineOfEachMistake) {
  const std::string job = "[[job]]\nid = 1\npattern = 'ring'\n";
  const std::string whole = job + "hosts = 'n[001-004]'\n";
  for (const auto& [text, start] : std::map<std::string, std::string>{
           {"\n[[job]\n", "line 2: "},
           {"[[jobs]]\n", "line 1: unknown key 'jobs'"},
           {"[job]\nid = 1", "line 1: 'job' is not valid"},
           {job, "line 1: 'hosts' is missing"},
           {job + "hosts = 'n[001-'", "line 4: "},
           {job + "hosts = 'n001,N001'", "line 4: N001 is named twice"},
           {job + "hosts = 'n001,n999'", "line 1: the fabric has no host n999"},
           {whole + "demnad = 1", "line 5: unknown key 'demnad'"},
           {whole + "demand = 80", "line 5: 'demand' is not valid"},
           {whole + "demand = nan", "line 5: 'demand' is not valid"},
           {whole + "duration = 'soon'", "line 5: 'duration' is not valid"},
           {whole + "duration = 0", "line 5: 'duration' is not valid"},
           {whole + "start = -1", "line 5: 'start' is not valid"},
           {whole + "every = '1m'", "line 5: a run would start before"},
           {whole + "phases = [{demand = 1}]", "line 5: 'duration' is missing"},
           {whole + "rails = 0", "line 5: 'rails' is not valid"},
           {whole + "transport = 'udp'", "line 5: 'transport' is not valid"},
           {whole + "[[storage]]\njob = 2\nservers = 'n008'", "line 6: 'job' is not valid"},
           {whole + "[[storage]]\njob = 1\nservers = 'n004'", "line 7: n004 is named twice"},
           {whole + whole, "line 6: 'id' is not valid"},
           {"[[job]]\nid = 1\npattern = 'star'", "line 3: 'pattern' is not valid"},
           {"[[fault]]\nnode = 'n001'", "line 1: 'kind' is missing"},
           {"[[flow]]\nfrom = 'n001'\nto = 'n[002-003]'", "line 3: 'to' is not valid"}}) {
    const auto& scenario = text;
    EXPECT_THAT([&] { traffic_of(scenario); },
                testing::ThrowsMessage<Failure>(StartsWith("s.toml: " + start)));
  }
}

TEST(Traffic, FollowsPhasesAndRepeats) {
  Traffic traffic = traffic_of(R"([[flow]]
    from = "n001"
    to = "n008"
    start = 1
    duration = "3s"
    every = "10s"
    phases = [{duration = "1s", demand = 0.4}, {duration = "1s", demand = 0.2}])");
  std::vector<double> link_seconds;
  for (const auto moment : {1000ms, 1250ms, 3000ms, 9000ms, 11500ms}) {
    traffic.advance_to(moment);
    link_seconds.push_back(traffic.bytes_sent(traffic.route(0).back()) / 25e9);
  }
  EXPECT_THAT(link_seconds, near({0, 0.1, 0.6, 1, 1.2}));
}

TEST(Traffic, StopsAtADeadLinkUntilItIsReroutedAndSlowsOnANarrowOne) {
  Fabric fabric{make_fat_tree(8, 4)};
  Traffic traffic{fabric, read_scenario(R"(flow = [{from="n001", to="n008", demand=0.8}]
    fault = [{kind="link-down", node="leaf01", port=4, at=1},
             {kind="link-degrade", node="n008", width=1, at=4, duration="3s"}])",
                                        "s.toml")};
  CounterBank counters{fabric, traffic};
  FaultSchedule faults{fabric, traffic, counters, 1s};
  std::vector<double> each_second;
  for (auto moment = 1s; moment <= 9s; ++moment) {
    const double before = traffic.bytes_delivered(0);
    faults.advance_to(moment);
    traffic.advance_to(moment);
    each_second.push_back((traffic.bytes_delivered(0) - before) / 25e9);
  }
  EXPECT_THAT(each_second, near({0.8, 0, 0.8, 0.8, 0, 0.2475, 0.2475, 0, 0.8}));
}

TEST(JobRecords, TellEachRunsStoryWithTheBytesThatWereDelivered) {
  Traffic traffic = traffic_of(R"(job = [
    {id=7, hosts="n[001-004]", pattern="incast", duration="3s", every="4s", demand=0.6, variation=0.3},
    {id=9, hosts="n[005-006]", pattern="ring", agent=false}])");
  JobRecords records{traffic, from_unix_ms(0)};
  std::vector<std::string> story;
  std::uint64_t reported = 0;
  for (const Record& record : records.finish(6500ms)) {
    if (const auto* event = std::get_if<JobEvent>(&record)) {
      EXPECT_TRUE(event->simulated);
      story.push_back(event->key.id + "@" + std::to_string(unix_ms(event->at)) + event->state);
    } else if (const auto* usage = std::get_if<UsageReport>(&record)) {
      EXPECT_NE(usage->job.id, "9");
    } else if (const auto& report = std::get<NodeReport>(record); report.host == "n003") {
      story.push_back(report.job.id + ":" + std::to_string(report.period.length().count()));
      reported += report.ranks.at(0).peers.at(0).bytes;
    } else {
      EXPECT_NE(report.job.id, "9");
    }
  }
  EXPECT_THAT(story, ElementsAre("7@0", "9@0", "7:2000", "7:1000", "7@3000completed", "10@4000",
                                 "10:2000", "10:500", "10@6500cancelled", "9@6500cancelled"));
  EXPECT_NEAR(static_cast<double>(reported), traffic.bytes_sent(2), 1);
  EXPECT_GT(traffic.bytes_waited(2), 0);
}

/// For each port, the jobs with an agent that sent over it between two moments.
std::map<PortIndex, std::set<std::size_t>> jobs_by_port(const Traffic& before,
                                                        const Traffic& after) {
  std::map<PortIndex, std::set<std::size_t>> jobs;
  for (std::size_t i = 0; i < after.streams().size(); ++i) {
    const std::size_t workload = after.streams()[i].workload;
    if (after.bytes_delivered(i) == before.bytes_delivered(i)) continue;
    const auto& job = after.scenario().workloads[workload].job;
    if (!job || !job->has_agent) continue;
    for (const PortIndex port : after.route(i)) jobs[port].insert(workload);
  }
  return jobs;
}

TEST(DemoScenario, AlwaysHasTwoJobsOnTheWorstStallAndOnAFullLink) {
  Fabric fabric{make_fat_tree(288, 24)};
  Traffic traffic{fabric, read_scenario(read_file("demo/scenario.toml"), "demo")};
  CounterBank counters{fabric, traffic};
  const FaultSchedule faults{fabric, traffic, counters, {}};
  const PortIndex feeder =
      *fabric.topology().index_of(find_nodes(fabric.topology(), "leaf05")[0], 13);
  std::set<double> feeder_stalls;
  for (const Workload& workload : traffic.scenario().workloads) {
    EXPECT_THAT(workload.hosts,
                testing::Each(testing::Not(testing::AnyOf("n001", "n013", "n025", "n037"))));
  }
  for (auto moment = 0s; moment < 20min; moment += 7s) {
    traffic.advance_to(moment);
    const Traffic before = traffic;
    traffic.advance_to(moment + 1s);
    std::array<double, 2> worst_stall{};  // On links with one job, and on those with more.
    double fullest_shared = 0;
    for (const auto& [port, jobs] : jobs_by_port(before, traffic)) {
      const bool shared = jobs.size() > 1;
      const double stall = (traffic.bytes_waited(port) - before.bytes_waited(port)) / 25e9;
      const double used = (traffic.bytes_sent(port) - before.bytes_sent(port)) / 25e9;
      worst_stall[shared] = std::max(worst_stall[shared], stall);
      if (shared) fullest_shared = std::max(fullest_shared, used);
    }
    ASSERT_GT(worst_stall[1], worst_stall[0] + 0.1) << moment.count();
    ASSERT_GT(fullest_shared, 0.98) << moment.count();
    feeder_stalls.insert((traffic.bytes_waited(feeder) - before.bytes_waited(feeder)) / 25e9);
  }
  EXPECT_GT(*feeder_stalls.rbegin() - *feeder_stalls.begin(), 0.2);
}

}  // namespace
}  // namespace weft::sim
