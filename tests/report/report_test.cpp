#include <gmock/gmock.h>

#include "analysis/report/comparison.h"
#include "model/gpu_report.h"
#include "model/wording.h"
#include "tests/report/played_job.h"

namespace weft::analysis {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

// n001 and n005 reach each other by spine01, and so by port 5 of their leaves.
const std::string kPair =
    "job = [{id=1, hosts='n001,n005', pattern='ring', demand=0.3, mpi_share=0.5}]\n";
const JobKey kNoisy{"sim", "7"};

Episode incast(const JobFile& file, TimeRange during) {
  const Seconds length = during.length();
  return {
      .fabric = "sim",
      .during = during,
      .open = false,
      .peak = {.root = port_named(file, "leaf03", 1),
               .name = "leaf03",
               .peer_name = "n009 mlx5_0",
               .kind = RootKind::kIncast,
               .victims = {{file.job.key, 0.5, false}}},
      .jobs = {{.job = kNoisy, .during = during, .caused = length, .carried = 0.9 * length},
               {.job = file.job.key, .during = during, .suffered = length, .lost = length / 2}}};
}

JobFile victim() {
  JobFile file = play_job(kPair);
  file.episodes = {incast(file, {Time{2s}, Time{6s}}), incast(file, {Time{10s}, Time{18s}})};
  file.tolls[0].lost.other_job = 6s;
  file.tolls[0].culprits[kNoisy] = {6s};
  return file;
}

TEST(Report, SaysWhenWhereAndBecauseOfWhom) {
  const JobReport report = report_on(victim());
  EXPECT_EQ(report.summary, "The network cost it 30% of its time, because of traffic from job 7.");
  EXPECT_EQ(report.culprits.at(kNoisy).name, "noisy");
  ASSERT_EQ(report.evidence.size(), 1);
  const Evidence& item = report.evidence[0];
  EXPECT_EQ(
      item.message,
      "An incast on the link from leaf03 port 1 to n009 mlx5_0, 2 times. The traffic was from "
      "job 7 (90%). This job does not cross it: the jam backed up into its paths.");
  EXPECT_EQ(std::tuple(item.from, item.to, item.lost), std::tuple(Time{2s}, Time{18s}, 6s));
}

TEST(Report, TimeInMpiDoesNotBoundTheLossOfAJobThatSendsThroughNccl) {
  JobFile file = victim();
  file.totals =
      play_job("job = [{id=1, hosts='n001,n005', pattern='ring', demand=0.3, mpi_share=0.01}]")
          .totals;
  file.totals.push_back({.step = std::string{kGpuStep}, .host = "n001", .ranks = {{.rank = 7}}});
  EXPECT_EQ(report_on(file).judgement.verdict, Verdict::kNotNetwork) << "NCCL stayed on its host";
  file.totals.back().ranks[0].peers = {{.peer = 8, .bytes = 1 << 30, .messages = 1}};
  EXPECT_EQ(report_on(file).summary, report_on(victim()).summary);
}

TEST(Report, TellsACulpritWhomItSlowed) {
  JobFile file = victim();
  file.job.key = kNoisy;
  file.tolls[0].culprits.clear();
  const Evidence item = report_on(file).evidence.at(0);
  EXPECT_EQ(item.kind, Evidence::Kind::kCaused);
  EXPECT_THAT(item.message, HasSubstr("90% of the traffic was this job's, which slowed job 1."));
  for (Episode& episode : file.episodes) episode.peak.kind = RootKind::kDegradedLink;
  EXPECT_EQ(report_on(file).evidence.at(0).kind, Evidence::Kind::kSuffered);
}

TEST(Report, SaysWhereTheLargestSenderLostToAnother) {
  JobFile file = victim();
  file.episodes.resize(1);
  auto& jobs = file.episodes[0].jobs;
  jobs[0].carried = 1600ms;
  jobs[1] = {.job = file.job.key, .during = jobs[0].during, .caused = 4s, .carried = 2400ms};
  const auto evidence = report_on(file).evidence;
  ASSERT_EQ(evidence.size(), 2);
  EXPECT_THAT(evidence[0].message, HasSubstr("The traffic was from job 7 (40%)"));
  EXPECT_EQ(evidence[1].kind, Evidence::Kind::kCaused);

  file.tolls[0].culprits[kNoisy] = {100ms};
  EXPECT_EQ(report_on(file).evidence.size(), 1);
}

TEST(Report, LeavesOutACulpritThatCameAfterTheJobHadGone) {
  JobFile file = victim();
  file.episodes.resize(1);
  file.episodes[0].jobs.push_back(
      {.job = {"sim", "8"}, .during = {Time{30s}, Time{90s}}, .caused = 60s, .carried = 60s});
  EXPECT_THAT(report_on(file).evidence.at(0).jobs, ElementsAre(kNoisy));
}

TEST(Report, CostsNoMoreThanTheTimeInMpi) {
  JobFile file =
      play_job("job = [{id=1, hosts='n001,n005', pattern='ring', demand=0.3, mpi_share=0.15}]");
  file.episodes = victim().episodes;
  file.tolls = victim().tolls;
  const JobReport report = report_on(file);
  EXPECT_NEAR(report.lost.other_job.count(), 3, 0.01);
  EXPECT_NEAR(report.evidence.at(0).lost->count(), 3, 0.01);
}

TEST(Report, SaysWhatIsMissing) {
  JobFile file = play_job(kPair);
  file.tolls.clear();
  file.fabrics.clear();
  const JobReport report = report_on(file);
  EXPECT_EQ(report.judgement.verdict, Verdict::kCannotTell);
  EXPECT_THAT(report.summary, HasSubstr("none of its hosts was on a fabric"));
  for (const auto unknown : {&Measures::slowdown, &Measures::leaves, &Measures::faults}) {
    EXPECT_EQ(report.measures.*unknown, std::nullopt);
  }
}

TEST(Report, HasOnlyTheFaultsAndReroutesOnItsPaths) {
  JobFile file = play_job(kPair + R"(fault = [{kind="link-down", node="leaf08", port=6, at=1},
                                              {kind="link-down", node="leaf01", port=5, at=15}])");
  const auto add = [&](EventKind kind, const char* node, PortNumber port, const char* message) {
    file.fabrics[0].events.push_back({.kind = kind,
                                      .subject = port_named(file, node, port),
                                      .at = Time{15s},
                                      .message = message});
  };
  add(EventKind::kLinkDown, "leaf08", 6, "elsewhere");
  add(EventKind::kLinkDown, "leaf01", 5, "its uplink");
  add(EventKind::kCounterReset, "leaf01", 5, "harmless");
  add(EventKind::kSwitchDown, "leaf02", 0, "its leaf");
  add(EventKind::kSwitchDown, "leaf07", 0, "another leaf");
  std::vector<std::string> messages;
  for (const Evidence& item : report_on(file).evidence) messages.push_back(item.message);
  EXPECT_THAT(messages,
              ElementsAre("its uplink", "its leaf",
                          "New forwarding tables moved 100% of its MPI traffic to other paths."));
  EXPECT_EQ(report_on(file).evidence.back().from, Time{16s});
}

TEST(Report, BoundsItsEvidence) {
  JobFile file = play_job(kPair);
  file.fabrics[0].events.assign(
      40, {.kind = EventKind::kLinkDown, .subject = port_named(file, "leaf01", 1)});
  const JobReport report = report_on(file);
  EXPECT_EQ(report.evidence.size(), 5);
  EXPECT_EQ(report.evidence_left_out, 35);
  EXPECT_EQ(report.measures.faults, 40);
}

/// A run of 14 s that nothing slowed.
JobReport quick_run() {
  JobFile file = play_job(kPair);
  file.job.key.id = "2";
  file.job.end = Time{14s};
  JobReport report = report_on(file);
  report.measures.mpi_fraction = 4.0 / 14;
  return report;
}

TEST(Comparison, PutsTheDifferenceDownToCongestionEitherWayRound) {
  const Comparison result = compare_runs(quick_run(), report_on(victim()));
  EXPECT_EQ(result.summary, "1 ran 6.0 s longer than 2. Congestion accounts for that.");
  ASSERT_EQ(result.reasons.size(), 2);
  EXPECT_EQ(result.reasons[1].kind, "spread_placement");
  EXPECT_THAT(result.reasons[0].message,
              HasSubstr("1 lost 6.0 s to others' traffic, most of all job 7's"));
  const Comparison back = compare_runs(report_on(victim()), quick_run());
  EXPECT_EQ(back.summary, result.summary);
  EXPECT_EQ(back.reasons.at(0).time, -*result.reasons[0].time);
}

TEST(Comparison, ClearsTheNetworkOnlyIfBothRunsWereSeen) {
  JobFile slow =
      play_job("job = [{id=1, hosts='n001,n005', pattern='ring', demand=0.3, mpi_share=0.2}]");
  const Comparison result = compare_runs(quick_run(), report_on(slow));
  EXPECT_THAT(result.summary, HasSubstr("Congestion does not account for that"));
  EXPECT_EQ(result.reasons.at(0).kind, "computing");
  slow.tolls.clear();
  EXPECT_THAT(compare_runs(quick_run(), report_on(slow)).summary, HasSubstr("cannot tell"));
  slow.job.end.reset();
  EXPECT_THAT(compare_runs(quick_run(), report_on(slow)).summary, HasSubstr("not both ended"));
}

TEST(Wording, RoundsAsPeopleDo) {
  EXPECT_THAT((std::vector{amount_of(48), amount_of(999.7), amount_of(12.4e9), span_of(90s),
                           span_of(3h), percent(0.001)}),
              ElementsAre("48 B", "1.0 kB", "12 GB", "90 s", "3.0 h", "under 1%"));
  EXPECT_EQ(listed({"a", "b"}), "a and b");
  EXPECT_EQ(listed({"a", "b", "c", "d", "e"}), "a, b, c and 2 more");
}

}  // namespace
}  // namespace weft::analysis
