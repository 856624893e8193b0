#include <gmock/gmock.h>

#include "storage/report_store.h"
#include "storage/usage_store.h"
#include "tests/daemon/stored_history.h"

namespace weft::daemon {
namespace {

using namespace samples;
using Records = std::vector<Record>;

/// Both of a host's reports for one second. The names need quoting in an array.
void add_second(Records& records, const std::string& job, Rank rank, int second,
                bool last = false) {
  const std::string host = rank == 0 ? R"(a "\{,)" : "NULL";
  NodeReport mpi = report(job, host, rank, second, second + 1, 1 - rank, 100);
  mpi.ranks[0].calls = {{R"(MPI_"Send\)", 2, 100, Milliseconds{5}}};
  mpi.ranks[0].variables = {{"queue, {long}", 3, 4}};
  if (last) mpi.ranks[0].state = RankState::kFinished;
  const Usage usage{.cpu = Milliseconds{700}};
  records.emplace_back(UsageReport{.job = mpi.job,
                                   .host = host,
                                   .period = mpi.period,
                                   .total = usage,
                                   .ranks = {{rank, usage}},
                                   .last = last});
  records.emplace_back(std::move(mpi));
}

/// Three seconds of two jobs on two hosts, of which the job `ends` ends.
std::vector<Records> three_seconds() {
  std::vector<Records> seconds(3);
  for (int second = 0; second < 3; ++second) {
    for (const Rank rank : {0, 1}) {
      add_second(seconds[second], "runs", rank, second);
      add_second(seconds[second], "ends", rank, second, second == 2);
    }
  }
  return seconds;
}

class BatchWriterTest : public StoredHistory {
 protected:
  void expect_three_seconds() {
    EXPECT_EQ(rows("jobs"), 2);
    EXPECT_EQ(rows("usage_reports"), 12);
    EXPECT_EQ(rows(R"(node_reports WHERE variables = ARRAY['queue, {long}'])"), 12);
    EXPECT_EQ(rows(R"(node_totals WHERE functions = ARRAY['MPI_"Send\'] AND calls = 6)"), 4);
    for (const std::string id : {"runs", "ends"}) {
      ask([&](storage::Connection& sql) {
        const auto [serial, job] = storage::find_job(sql, {.id = id}).value();
        EXPECT_EQ(job.hosts.size(), 2);
        EXPECT_EQ(job.end, id == "ends" ? std::optional{at(3)} : std::nullopt);
        for (const NodeReport& total : storage::job_totals(sql, serial))
          EXPECT_EQ(total.ranks.at(0).peers.at(0).bytes, 300);
        const auto usage = storage::usage_totals(sql, serial);
        ASSERT_EQ(usage.size(), 2);
        for (const UsageReport& total : usage)
          EXPECT_EQ(total.ranks.at(0).usage, Usage{.cpu = Milliseconds{2100}});
      });
    }
  }
};

TEST_F(BatchWriterTest, AddsUpReportsThatComeOneByOne) {
  for (const Records& second : three_seconds()) {
    for (const Record& record : second) store(record);
  }
  expect_three_seconds();
}

TEST_F(BatchWriterTest, TakesAKnownHostsFirstReportWhileAnotherIsBeingStored) {
  store(JobEvent{
      .kind = JobEvent::Kind::kStarted, .at = at(0), .key = {.id = "7"}, .hosts = {"a", "b.lab"}});
  store(report("7", "c", 2, 0, 1));
  ask([&](storage::Connection& sql) {
    const NodeReport first = report("7", "a", 0, 0, 1);
    storage::store_reports(sql, std::array{&first});
    ask([&](storage::Connection& other) {
      other.query("SET LOCAL lock_timeout = '1s'");
      const NodeReport second = report("7", "b", 1, 0, 1);
      storage::store_reports(other, std::array{&second});
    });
  });
  EXPECT_EQ(rows("node_totals"), 3);
  EXPECT_EQ(rows("jobs WHERE hosts = '{a,b.lab,c}'"), 1);
}

TEST_F(BatchWriterTest, AddsUpABatchForEachPeriod) {
  for (const Records& second : three_seconds()) store_all(second);
  expect_three_seconds();
}

TEST_F(BatchWriterTest, AddsUpSeveralPeriodsOfAHostInOneBatch) {
  auto seconds = three_seconds();
  store_all(seconds[0]);
  seconds[1].insert(seconds[1].end(), seconds[2].begin(), seconds[2].end());
  store_all(seconds[1]);
  expect_three_seconds();
}

}  // namespace
}  // namespace weft::daemon
