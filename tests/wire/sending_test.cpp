#include <gmock/gmock.h>

#include <cstdlib>

#include "runtime/failure.h"
#include "tests/support/golden.h"
#include "tests/support/samples.h"
#include "tests/support/scratch_directory.h"
#include "wire/codec.h"
#include "wire/delivery.h"
#include "wire/skew.h"

namespace weft::wire {
namespace {

using namespace samples;
using namespace std::chrono_literals;

TEST(Skew, IsNotSeenInASlowReply) {
  EXPECT_EQ(choose_correction(0ms, {at(0), at(30)}, at(29)), 0ms);
  EXPECT_EQ(choose_correction(0ms, {at(0), at(0.1)}, at(1)), 0ms);
}

TEST(Skew, IsCorrectedByOneAmountWhileThatHolds) {
  EXPECT_EQ(choose_correction(0ms, {at(0), at(0.2)}, at(-59.9)), -60s);
  EXPECT_EQ(choose_correction(-60s, {at(100), at(100.2)}, at(40.7)), -60s);
  EXPECT_EQ(choose_correction(-60s, {at(100), at(100.2)}, at(100.5)), 0ms);
}

TEST(Skew, MovesEveryTimeButASchedulers) {
  const JobEvent event{.at = at(5), .key = {.id = "1"}};
  const Batch batch = decode(corrected(
      encode({"s",
              7,
              {TopologyRecord{"f", at(0), two_switches()},
               RoutesRecord{"f", at(1), {}, {{kLeft, at(0.5)}}},
               Sweep{.fabric = "f", .started = at(2), .samples = {sample({kA, 1}, 2.5, 8)}},
               report("1", "a", 0, 3, 4), event}}),
      10s));
  EXPECT_EQ(batch.sequence, 7);
  EXPECT_EQ(std::get<TopologyRecord>(batch.records[0]).at, at(10));
  EXPECT_EQ(std::get<RoutesRecord>(batch.records[1]).at, at(11));
  EXPECT_EQ(std::get<RoutesRecord>(batch.records[1]).unchanged[0].since, at(10.5));
  EXPECT_EQ(std::get<Sweep>(batch.records[2]).started, at(12));
  EXPECT_EQ(std::get<Sweep>(batch.records[2]).samples[0], sample({kA, 1}, 12.5, 8));
  EXPECT_EQ(std::get<NodeReport>(batch.records[3]), report("1", "a", 0, 13, 14));
  EXPECT_EQ(std::get<JobEvent>(batch.records[4]), event);
  EXPECT_EQ(corrected("torn", 10s), "torn");
}

TEST(SenderStatus, IsWrittenAsInTheFirstVersion) {
  const std::string written = to_json({"weft-node", "n1", "/var/lib/\"weft\"\n", "0.1.0", 40, 5000,
                                       9000, 90s, 3, 2, "No space left on device", -2500ms, false});
  EXPECT_EQ(golden("sender-status-1.json", written), written);
}

TEST(Spool, TakesOverTheFirstLayout) {
  const ScratchDirectory directory;
  std::filesystem::copy("tests/fixtures/golden/spool-1", directory.path());
  Spool spool{directory.path()};
  spool.set_correction(7ms);
  ASSERT_EQ(spool.size(), 2);
  const std::string first = spool.oldest().value();
  EXPECT_EQ(decode(spool.read(first).value()).sequence, 77);
  EXPECT_EQ(spool.correction_for(first), -2500ms);
  EXPECT_EQ(spool.correction_for(spool.oldest(first).value()), 7ms);
}

TEST(Spool, WritesTheLayoutThatItReads) {
  const ScratchDirectory directory;
  Spool first{directory.path()};
  first.set_correction(-3s);
  const std::string name = first.append({});
  EXPECT_THAT(name, testing::MatchesRegex("[0-9]{15}-[0-9a-f]{24}-0{11}1\\.batch"));
  EXPECT_EQ(Spool{directory.path()}.correction_for(name), -3s);
  first.remove(name);
  EXPECT_EQ(Spool{directory.path()}.size(), 0);
  EXPECT_TRUE(std::filesystem::is_empty(directory.path()));
}

TEST(Spool, HoldsOnlySoMuchInMemory) {
  const ScratchDirectory directory;
  Spool spool{directory.path()};
  for (const char filling : {'a', 'b', 'c'}) {
    spool.seal({});
    spool.hold(std::string(30 << 20, filling));
  }
  EXPECT_EQ(spool.dropped(), 1);
  EXPECT_EQ(spool.read(spool.oldest().value())->front(), 'b');
}

TEST(Spool, TakesItsLimitFromTheEnvironment) {
  ::setenv("WEFT_SPOOL_LIMIT", "200M", 1);
  EXPECT_EQ(spool_limit(), 200 << 20);
  for (const char* bad : {"200", "0G", "M", "1.5G", "-1K", "70000K", "1MB"}) {
    ::setenv("WEFT_SPOOL_LIMIT", bad, 1);
    EXPECT_THROW(spool_limit(), Failure) << bad;
  }
  ::unsetenv("WEFT_SPOOL_LIMIT");
  EXPECT_EQ(spool_limit(), kDefaultSpoolBytes);
}

}  // namespace
}  // namespace weft::wire
