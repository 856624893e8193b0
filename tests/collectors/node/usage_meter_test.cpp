#include "collectors/node/usage_meter.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <fstream>

#include "collectors/node/lustre.h"
#include "tests/support/samples.h"
#include "tests/support/scratch_directory.h"

namespace weft::node {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using samples::at;
namespace fs = std::filesystem;

/// A /proc whose clock stands at 100 s after boot. Times are in ticks of 10 ms.
class Meter : public testing::Test {
 protected:
  Meter() { write("uptime", "100.00 1.00"); }

  void write(const std::string& name, const std::string& text) {
    fs::create_directories((root / name).parent_path());
    std::ofstream{root / name} << text;
  }

  void set(int pid, int parent, int cpu, int children_cpu = 0, int born = 10'000) {
    write(fmt::format("{}/stat", pid),
          fmt::format("{} (a) b) S {} 0 0 0 -1 0 0 0 0 0 {} 0 {} 0 20 0 1 0 {} 999 5\n", pid,
                      parent, cpu, children_cpu, born));
  }

  void name(int pid, const std::string& job, const std::string& more = "SLURMD_NODENAME=n1") {
    write(fmt::format("{}/environ", pid), "XSLURM_JOB_ID=0\0SLURM_JOB_ID="s + job + '\0' + more);
    write(fmt::format("{}/status", pid), "Name:\ta\nUid:\t1001\t0\t0\t0\n");
  }

  void end(int pid) { fs::remove_all(root / std::to_string(pid)); }

  samples::ScratchDirectory scratch;
  fs::path root = scratch.path();
  ProcessTable table{root, {"n1", "/run/weft/node.sock", false}};
};

TEST_F(Meter, CountsEachChildOnceHoweverShortItsLife) {
  UsageMeter meter{table, at(0)};
  set(10, 1, 1);
  name(10, "7");
  set(11, 10, 100);
  set(12, 11, 200);
  write("uptime", "110.00 1.00");
  auto reports = meter.look(at(10), {});
  ASSERT_EQ(reports.size(), 1);
  EXPECT_EQ(reports[0].uid, 1001);
  EXPECT_EQ(reports[0].program, "a) b");
  EXPECT_EQ(reports[0].total.cpu, 3010ms);

  // Both ran a little longer, and another that was never seen took 50 ticks.
  end(11);
  end(12);
  set(10, 1, 1, 105 + 205 + 50);
  reports = meter.look(at(20), {});
  EXPECT_EQ(reports.at(0).total.cpu, 600ms);
  EXPECT_EQ(reports[0].period, (TimeRange{at(10), at(20)}));

  end(10);
  EXPECT_TRUE(meter.look(at(30), {}).at(0).last);
  EXPECT_TRUE(meter.look(at(40), {}).empty());
}

TEST_F(Meter, LeavesOutWhatAnEarlierRunMayHaveReported) {
  set(10, 1, 5000, 0, 1);
  name(10, "7");
  UsageMeter meter{table, at(0)};
  set(10, 1, 5007, 0, 1);
  EXPECT_EQ(meter.look(at(10), {}).at(0).total.cpu, 70ms);
}

TEST_F(Meter, PassesOverHooksAndOtherHostsButNotALateExec) {
  UsageMeter meter{table, at(0)};
  for (const int pid : {10, 11, 12, 13}) set(pid, 1, 1);
  name(10, "7", "SLURMD_NODENAME=n1\0SLURM_SCRIPT_CONTEXT=prolog_slurmd"s);
  name(11, "7", "SLURMD_NODENAME=n2");
  name(12, "7", "");
  write("14/stat", "14 (cut");
  EXPECT_TRUE(meter.look(at(10), {}).empty());
  name(13, "8", "SLURMD_NODENAME=n1\0SLURM_SCRIPT_CONTEXT=prolog_task"s);
  EXPECT_EQ(meter.look(at(20), {}).at(0).job.id, "8");
}

TEST_F(Meter, KnowsARankThatCameAndWentBetweenLooks) {
  UsageMeter meter{table, at(0)};
  for (const int cpu : {2, 30}) {
    set(10, 1, cpu);
    meter.note({table.read(10).value(), {{"lab", "7"}, 5}, 3});
  }
  end(10);
  const UsageReport report = meter.look(at(10), {}).at(0);
  EXPECT_THAT(report.ranks, testing::ElementsAre(RankUsage{3, {300ms, 5 * ::getpagesize()}}));
  EXPECT_EQ(report.total, report.ranks.at(0).usage);
}

TEST_F(Meter, DividesLustreByWhatEachJobReadAndWrote) {
  UsageMeter meter{table, at(0)};
  for (const int pid : {10, 11}) {
    set(pid, 1, 1);
    name(pid, std::to_string(pid));
  }
  write("10/io", "rchar: 2\nwchar: 0\n");
  const auto reports = meter.look(at(10), LustreIo{400, 60});
  EXPECT_EQ(reports.at(0).lustre, (LustreIo{300, 30, true}));
  EXPECT_EQ(reports.at(1).lustre, (LustreIo{100, 30, true}));
}

TEST_F(Meter, FollowsLustreThroughAClearingAndDamage) {
  LustreMeter lustre{{root / "llite", root / "absent"}};
  const auto after = [&](const std::string& rows) {
    write("llite/fs-1/stats", "snapshot_time 1.0 secs.nsecs\n" + rows);
    return lustre.advance();
  };
  EXPECT_EQ(after("read_bytes 2 samples [bytes] 1 9 100\n"), std::nullopt);
  EXPECT_EQ(after("read_bytes 3 samples [bytes] 1 9 150\nwrite_bytes 1 samples [bytes] 7 7 7 49\n"),
            (LustreIo{50, 7}));
  EXPECT_EQ(after("read_bytes 1 samples [bytes] 4 4 4\n"), (LustreIo{4, 0}));
  EXPECT_EQ(after("read_bytes N/A\n"), std::nullopt);
}

}  // namespace
}  // namespace weft::node
