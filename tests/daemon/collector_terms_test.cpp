#include "daemon/collector_terms.h"

#include <gmock/gmock.h>

#include "runtime/failure.h"
#include "runtime/files.h"
#include "tests/support/scratch_directory.h"

namespace weft::daemon {
namespace {

using namespace std::chrono_literals;

class Terms : public testing::Test {
 protected:
  static Time at(int second) {
    return from_unix_ms(1'700'000'000'000) + std::chrono::seconds{second};
  }

  void restart_at(int second) {
    now_ = at(second);
    terms_.emplace(file_, [this] { return now_; });
  }

  bool leased(const std::string& sender, int second, const std::string& fabric = "lab") {
    now_ = at(second);
    return terms_->lease(fabric, sender, 10s);
  }

  bool kept(const std::string& sender, Record record, int arrives) {
    now_ = at(arrives);
    return !terms_->screen({sender, 1, {std::move(record)}}).records.empty();
  }

  static Sweep sweep(int made, std::size_t ports = 2, Milliseconds interval = 1s) {
    return {.fabric = "lab",
            .started = at(made),
            .samples = std::vector<PortSample>(ports),
            .interval = interval};
  }

  void SetUp() override { restart_at(0); }

  samples::ScratchDirectory directory_;
  std::filesystem::path file_ = directory_.path() / "terms";
  Time now_;
  std::optional<CollectorTerms> terms_;
};

TEST_F(Terms, AStandbyWaitsFromTheLastSweepAndFromTheServersStart) {
  EXPECT_FALSE(leased("spare", 9));
  EXPECT_TRUE(kept("usual", sweep(9), 9));
  EXPECT_FALSE(leased("spare", 18));
  EXPECT_TRUE(leased("spare", 19));
}

TEST_F(Terms, ASlowCollectorGetsThreeIntervals) {
  kept("usual", sweep(1, 2, 1min), 1);
  EXPECT_FALSE(leased("spare", 180));
  EXPECT_TRUE(leased("spare", 181));
}

TEST_F(Terms, ALateSpoolCountsOnlyOutsideTheTermEvenAfterARestart) {
  ASSERT_TRUE(leased("spare", 20));
  ASSERT_TRUE(kept("spare", sweep(49), 49));
  restart_at(100);
  EXPECT_TRUE(kept("usual", sweep(15), 100));
  EXPECT_FALSE(kept("usual", sweep(19), 100));
  EXPECT_FALSE(kept("usual", sweep(50), 100));
  EXPECT_TRUE(kept("spare", sweep(50), 100));
  EXPECT_TRUE(leased("spare", 100));
}

TEST_F(Terms, TheUsualCollectorRelievesTheStandbyAfterAMargin) {
  ASSERT_TRUE(leased("spare", 20));
  ASSERT_TRUE(kept("spare", sweep(28), 28));
  EXPECT_FALSE(kept("usual", sweep(30), 30));
  EXPECT_FALSE(leased("spare", 31));
  EXPECT_TRUE(kept("spare", sweep(29), 31));
  EXPECT_FALSE(kept("spare", sweep(31), 31));
  EXPECT_FALSE(kept("usual", sweep(31), 31));
  EXPECT_TRUE(kept("usual", sweep(32), 32));
}

TEST_F(Terms, ACollectorThatIsCutOffNeitherHoldsTheFabricNorEmptiesItsMap) {
  kept("usual", sweep(19, 1), 19);
  ASSERT_TRUE(leased("spare", 20));
  EXPECT_FALSE(kept("usual", sweep(30, 1), 30));
  EXPECT_FALSE(kept("usual", TopologyRecord{"lab", at(30), std::make_shared<Topology>()}, 30));
  EXPECT_TRUE(leased("spare", 31));
}

TEST_F(Terms, OfTwoStandbysOneSweepsUntilItFallsSilent) {
  ASSERT_TRUE(leased("spare", 20));
  EXPECT_FALSE(leased("other", 20));
  EXPECT_TRUE(leased("other", 20, "another-fabric"));
  EXPECT_TRUE(kept("spare", sweep(28), 28));
  EXPECT_FALSE(leased("other", 37));
  EXPECT_TRUE(leased("other", 38));
  EXPECT_FALSE(leased("spare", 39));
  EXPECT_FALSE(kept("spare", sweep(41), 41));
  EXPECT_TRUE(kept("other", sweep(41), 41));
}

TEST_F(Terms, AStandbyThatIsStillDiscoveringKeepsItsTermForAWhile) {
  ASSERT_TRUE(leased("spare", 20));
  for (int second = 25; second < 200; second += 5) {
    ASSERT_TRUE(leased("spare", second));
    ASSERT_FALSE(leased("other", second)) << second;
  }
  EXPECT_TRUE(leased("other", 200));
  EXPECT_FALSE(leased("spare", 209));
  EXPECT_TRUE(leased("spare", 210)) << "the other has not even asked again";
}

TEST_F(Terms, WhatAStandbyNeverToldIsTakenFromTheUsualCollectorsSpool) {
  ASSERT_TRUE(leased("spare", 20));
  ASSERT_TRUE(kept("spare", sweep(25), 25));
  restart_at(1000);
  EXPECT_TRUE(kept("usual", sweep(1000), 1000));
  EXPECT_FALSE(kept("usual", sweep(25), 1000));
  for (const int made : {60, 61, 999}) EXPECT_TRUE(kept("usual", sweep(made), 1000)) << made;
  EXPECT_TRUE(kept("spare", sweep(57), 1001));
  EXPECT_FALSE(kept("spare", sweep(60), 1001));
}

TEST_F(Terms, AStandbysOwnSpoolCountsWhereTheUsualCollectorHasNone) {
  ASSERT_TRUE(leased("spare", 20));
  EXPECT_TRUE(kept("usual", sweep(1000), 1000));
  EXPECT_TRUE(kept("spare", sweep(500), 1001));
  EXPECT_FALSE(kept("usual", sweep(500), 1002));
}

TEST_F(Terms, ADamagedFileIsRefused) {
  write_private_file(file_, "lab \"spare\" soon\n", Durability::kCached);
  EXPECT_THROW(restart_at(1), Failure);
}

}  // namespace
}  // namespace weft::daemon
