#include <gmock/gmock.h>

#include "model/job_history.h"
#include "model/job_profile.h"
#include "tests/support/samples.h"

namespace weft {
namespace {

using namespace samples;
using testing::ElementsAre;

JobEvent prolog(double seconds, std::uint32_t attempt = 0, const char* cluster = "lab") {
  return {.at = at(seconds), .key = {cluster, "7", attempt}, .name = "melt", .hosts = {"b", "a"}};
}

JobEvent epilog(double seconds, std::uint32_t attempt = 0, const char* state = "") {
  return {.kind = JobEvent::Kind::kEnded,
          .at = at(seconds),
          .key = {"lab", "7", attempt},
          .state = state};
}

template <typename... News>
std::vector<Job> after(const News&... news) {
  std::vector<Job> jobs;
  (weft::apply(jobs, news), ...);
  return jobs;
}

TEST(JobHistory, IsTheSameWhateverTheOrderOrRepetition) {
  const auto jobs = after(prolog(0), epilog(500, 0, "failed"), epilog(501));
  ASSERT_EQ(jobs.size(), 1);
  EXPECT_EQ(jobs[0].start, at(0));
  EXPECT_EQ(jobs[0].end, at(500));
  EXPECT_EQ(jobs[0].state, "failed");
  EXPECT_THAT(jobs[0].hosts, ElementsAre("a", "b"));
  EXPECT_EQ(after(epilog(501), epilog(500, 0, "failed"), prolog(0), prolog(0)), jobs);
}

TEST(JobHistory, ClosesTheOpenAttemptOfARequeuedJob) {
  const auto jobs = after(prolog(0), epilog(10, 1), epilog(11, 1), prolog(20, 1), epilog(30, 1));
  ASSERT_EQ(jobs.size(), 2);
  EXPECT_EQ(jobs[0].state, "requeued");
  EXPECT_EQ(jobs[0].end, at(10));
  EXPECT_EQ(jobs[1].state, "completed");
  EXPECT_EQ(jobs[1].end, at(30));
  EXPECT_EQ(after(prolog(0), prolog(20, 1))[0].end, at(20)) << "with its epilog lost";
}

TEST(JobHistory, KeepsClustersAndReusedIdsApart) {
  EXPECT_EQ(after(prolog(0), prolog(1, 0, "other")).size(), 2);
  const auto reused = after(prolog(0), epilog(10), prolog(9000), epilog(9010));
  ASSERT_EQ(reused.size(), 2);
  EXPECT_EQ(reused[0].end, at(10));
  EXPECT_EQ(reused[1].end, at(9010));
  EXPECT_THAT(after(prolog(0), epilog(10), prolog(20), report("7", "c", 0, 21, 23))[1].hosts,
              ElementsAre("a", "b", "c"));
}

TEST(JobHistory, JoinsAgentsThatDoNotKnowTheCluster) {
  const auto jobs =
      after(report("7", "A.lab", 0, 2, 4), prolog(0), epilog(5), report("7", "c", 1, 4, 6));
  ASSERT_EQ(jobs.size(), 1);
  EXPECT_EQ(jobs[0].key.cluster, "lab");
  EXPECT_EQ(jobs[0].end, at(5)) << "a late report does not reopen it";
  EXPECT_THAT(jobs[0].hosts, ElementsAre("A.lab", "b", "c"));
}

TEST(NodeReport, AddsUpInAnyOrder) {
  const NodeReport last = full_report();
  NodeReport first = last;
  first.period = {at(0), at(1)};
  first.ranks[0].state = RankState::kRunning;
  first.ranks[0].variables[0] = {"queue", 20, 20, true};

  NodeReport forwards = first;
  accumulate(forwards, last);
  NodeReport backwards = last;
  accumulate(backwards, first);
  EXPECT_EQ(forwards, backwards);
  EXPECT_EQ(forwards.ranks[0].state, RankState::kLost);
  EXPECT_EQ(forwards.ranks[0].calls[0].count, 6);
  EXPECT_EQ(forwards.ranks[0].peers[0].bytes, 600);
  EXPECT_EQ(forwards.ranks[0].variables[0], (PerformanceVariable{"queue", 0.5, 20, true}));
}

TEST(NodeReport, KeepsTheLargestEdgesAndSumsTheRestByBlock) {
  std::vector<PeerTraffic> peers;
  peers.reserve(250);
  for (Rank peer = 0; peer < 250; ++peer)
    peers.push_back({.peer = peer, .bytes = peer, .messages = 1});
  cap_peers(peers, 250, 3);
  std::ranges::sort(peers, {}, &PeerTraffic::peer);
  ASSERT_EQ(peers.size(), 3 + 62);
  EXPECT_EQ(peers[1], (PeerTraffic{.peer = 4, .bytes = 4 + 5 + 6 + 7, .messages = 4, .span = 4}));
  EXPECT_EQ(peers[61],
            (PeerTraffic{.peer = 244, .bytes = 244 + 245 + 246, .messages = 3, .span = 4}));
  EXPECT_EQ(peers[62], (PeerTraffic{.peer = 247, .bytes = 247, .messages = 1}));
}

TEST(RankGroup, FindsMembersOfStridedRuns) {
  const RankGroup group{{9, 3, -4}, {20, 1, 0}};
  for (std::uint32_t position = 0; position < 4; ++position) {
    EXPECT_EQ(position_of(group, member_at(group, position)), position);
  }
  EXPECT_EQ(member_at(group, 2), 1);
  EXPECT_EQ(position_of(group, 7), std::nullopt);
}

TEST(MpiProfile, SumsAllRanksOrPicksOne) {
  std::vector reports{full_report(), full_report()};
  reports[1].ranks[0].rank = 6;
  reports[1].ranks[0].state = RankState::kFinished;
  reports[1].ranks[0].has_gaps = false;
  EXPECT_EQ(profile_of(reports, std::nullopt)->calls[0].count, 6);
  EXPECT_TRUE(profile_of(reports, std::nullopt)->incomplete);
  EXPECT_EQ(profile_of(reports, 6)->calls[0].count, 3);
  EXPECT_FALSE(profile_of(reports, 6)->incomplete);
  EXPECT_FALSE(profile_of(reports, 7));
}

}  // namespace
}  // namespace weft
