#include "model/job_history.h"

#include <gmock/gmock.h>

#include "tests/support/samples.h"

// What schedulers' records, rosters and owners add to the hooks' story in job_test.cpp.

namespace weft {
namespace {

using samples::at;
using testing::ElementsAre;
using Kind = JobEvent::Kind;

JobEvent hook(Kind kind, double seconds, std::uint32_t attempt = 0) {
  return {.kind = kind, .at = at(seconds), .key = {"lab", "7", attempt}, .name = "melt", .uid = 1};
}

JobEvent account(double start, double end, const char* state) {
  JobEvent event = hook(Kind::kEnded, end);
  event.state = state;
  event.state_confirmed = event.attempt_unknown = true;
  event.began = at(start);
  return event;
}

UsageReport usage(double from, std::uint32_t uid, const char* cluster = "lab") {
  return {.job = {cluster, "7"}, .host = "a", .uid = uid, .period = {at(from), at(from + 10)}};
}

template <typename... News>
std::vector<Job> after(const News&... news) {
  std::vector<Job> jobs;
  (weft::apply(jobs, news), ...);
  return jobs;
}

std::vector<std::string> outline(const std::vector<Job>& jobs) {
  std::vector<std::string> lines;
  lines.reserve(jobs.size());
  for (const Job& job : jobs) {
    lines.push_back(job.key.id + '/' + std::to_string(job.key.attempt) + ' ' + job.state);
  }
  std::ranges::sort(lines);
  return lines;
}

TEST(JobAccounts, OverruleTheHooksWhicheverComeFirst) {
  const JobEvent prolog = hook(Kind::kStarted, 100.4);
  const JobEvent epilog = hook(Kind::kEnded, 230);
  const JobEvent record = account(100, 200, "timeout");
  const auto jobs = after(prolog, epilog, record);
  ASSERT_THAT(outline(jobs), ElementsAre("7/0 timeout"));
  EXPECT_EQ(jobs[0].start, at(100));
  EXPECT_EQ(jobs[0].end, at(200));
  EXPECT_EQ(after(record, epilog, prolog), jobs);
  EXPECT_EQ(after(epilog, record, prolog), jobs);
}

TEST(JobAccounts, NumberAttemptsThatSlurmDoesNot) {
  const auto first = account(0, 10, "node_fail");
  const auto second = account(200, 300, "completed");
  EXPECT_THAT(outline(after(first, second, first, account(9000, 9001, "failed"))),
              ElementsAre("7/0 failed", "7/0 node_fail", "7/1 completed"));
  EXPECT_THAT(outline(after(hook(Kind::kStarted, 200, 1), first, second)),
              ElementsAre("7/0 node_fail", "7/1 completed"));
}

TEST(JobRoster, ClosesWhatItLacksUntilTheTruthIsKnown) {
  const JobEvent prolog = hook(Kind::kStarted, 100);
  const auto with = [&](const auto&... more) { return outline(after(prolog, more...)); };
  EXPECT_THAT(with(JobRoster{"lab", at(500)}), ElementsAre("7/0 unknown"));
  EXPECT_THAT(with(JobRoster{"lab", at(500)}, account(100, 200, "failed")),
              ElementsAre("7/0 failed"));
  EXPECT_THAT(with(JobRoster{"lab", at(500), {{"lab", "7", 1}}}), ElementsAre("7/0 requeued"));
  EXPECT_THAT(with(JobRoster{"lab", at(101)}, JobRoster{"other", at(500)}),
              ElementsAre("7/0 running"));
}

TEST(JobOwner, KeepsTheIdWhoeverIsHeardOfFirst) {
  const JobEvent prolog = hook(Kind::kStarted, 100);
  for (const auto& jobs : {after(prolog, usage(110, 2), usage(110, 1), usage(120, 2)),
                           after(usage(110, 2), usage(110, 1), prolog, usage(120, 2))}) {
    EXPECT_THAT(outline(jobs), ElementsAre("7/0 running", "7~2/0 running"));
    EXPECT_EQ(jobs[meant_by(jobs, "7").value()].uid, 1);
  }
}

TEST(JobAttempt, IsFoundByTimeForProcessesThatAreNotToldIt) {
  const JobEvent first = hook(Kind::kStarted, 0);
  const JobEvent second = hook(Kind::kStarted, 500, 1);
  for (const auto& jobs :
       {after(first, second, usage(501, 1, "")), after(usage(501, 1, ""), second, first)}) {
    EXPECT_EQ(jobs.size(), 2);
    for (const Job& job : jobs) EXPECT_EQ(job.hosts.size(), job.key.attempt);
  }
}

JobEvent on_host(JobEvent event, const char* host) {
  event.hosts = {host};
  return event;
}

TEST(JobReports, OfProcessesThatOutliveTheirJobDoNotHideIt) {
  const JobEvent record = on_host(account(0, 100, "timeout"), "a");
  EXPECT_THAT(outline(after(record, usage(400, 1))), ElementsAre("7/0 timeout"));
  const auto jobs = after(record, usage(9000, 1));
  ASSERT_EQ(jobs.size(), 2);
  EXPECT_EQ(jobs[meant_by(jobs, "7").value()].state, "timeout");
}

TEST(JobAttempt, MayHaveBeenInheritedFromTheJobThatSubmittedIt) {
  const JobEvent prolog = hook(Kind::kStarted, 0);
  UsageReport report = usage(500, 1);
  report.job.attempt = 1;
  EXPECT_THAT(outline(after(on_host(prolog, "a"), report)), ElementsAre("7/0 running"));
  EXPECT_THAT(outline(after(on_host(prolog, "b"), report)),
              ElementsAre("7/0 running", "7/1 running"));
  EXPECT_THAT(outline(after(on_host(prolog, "a"), hook(Kind::kEnded, 300, 1), report)),
              ElementsAre("7/0 requeued", "7/1 running"));
}

}  // namespace
}  // namespace weft
