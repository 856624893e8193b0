#include "tests/analysis/diagnosis_rig.h"

namespace weft::analysis {
namespace {

using testing::IsEmpty;
using testing::UnorderedElementsAre;

class CongestionTest : public DiagnosisRig {
 protected:
  void gather() {
    job("gather", {0, 1, 2});
    flood();
  }

  void flood() {
    flow(1, 0, 0.5, 0.5);
    flow(2, 0, 0.5, 0.5);
  }

  CongestionTree only_tree() {
    EXPECT_EQ(trees().size(), 1);
    return trees().at(0).tree;
  }
};

TEST_F(CongestionTest, FollowsStallsToARootThatDoesNotWait) {
  job("gather", {0, 4, 5});
  job("bystander", {2, 6});
  job("aloof", {1, 3});
  flow(0, 4, 0.3, 0.7);
  flow(5, 4, 0.7, 0.3);
  flow(2, 6, 0.2, 0.2);
  flow(1, 3, 0.95);
  stall(up(0, 0), 0.5);
  stall(down(0, 1), 0.5);
  run(3);
  const CongestionTree tree = only_tree();
  EXPECT_EQ(tree.root, to_host(4));
  EXPECT_EQ(tree.kind, RootKind::kIncast);
  EXPECT_NEAR(tree.lost / kLink, 1.2, 0.01);
  EXPECT_THAT(tree.victim_ports,
              UnorderedElementsAre(host(0), host(5), host(2), up(0, 0), down(0, 1)));
  ASSERT_EQ(tree.culprits.size(), 1);
  EXPECT_EQ(tree.culprits[0].job.id, "gather");
  ASSERT_EQ(tree.victims.size(), 1);
  EXPECT_EQ(tree.victims[0].job.id, "bystander");
  EXPECT_NEAR(tree.victims[0].loss, 0.5, 0.01);
  EXPECT_FALSE(tree.victims[0].crosses_root);

  EXPECT_EQ(judgement("gather").verdict, Verdict::kOwnPattern);
  EXPECT_EQ(judgement("bystander").verdict, Verdict::kOtherJob);
  EXPECT_EQ(judgement("bystander").culprits.at(0).job.id, "gather");
  EXPECT_EQ(judgement("aloof").verdict, Verdict::kNotNetwork);
}

TEST_F(CongestionTest, TellsSeveralRootsApart) {
  job("uphill", {0, 2, 4, 6});
  job("gather", {8, 9, 10});
  flow(0, 4, 0.5, 0.5);
  flow(2, 6, 0.5, 0.5);
  flow(9, 8, 0.5, 0.2);
  flow(10, 8, 0.5, 0.2);
  run(3);
  ASSERT_EQ(trees().size(), 2);
  const CongestionTree worst = trees()[0].tree;
  EXPECT_EQ(worst.root, up(0, 0));
  EXPECT_EQ(worst.kind, RootKind::kOversubscribed);
  EXPECT_TRUE(worst.uneven);
  EXPECT_THAT(trees()[1].tree.victim_ports, UnorderedElementsAre(host(9), host(10)));
  EXPECT_EQ(judgement("uphill").verdict, Verdict::kPlacement);
}

TEST_F(CongestionTest, AnIncastThatFillsTwoLinksInARowHasItsRootAtTheHost) {
  job("gather", {0, 4, 8});
  flow(0, 4, 0.5, 0.5);
  flow(8, 4, 0.5, 0.5);
  stall(up(0, 0), 0.5);
  stall(up(2, 0), 0.5);
  run(3);
  EXPECT_EQ(only_tree().root, to_host(4));
  EXPECT_EQ(only_tree().kind, RootKind::kIncast);
}

TEST_F(CongestionTest, BlamesTheJobThatOffersMostNotTheOneThatGetsMost) {
  job("greedy", {0, 4});
  job("modest", {2, 6});
  flow(0, 4, 0.4, 0.6);
  flow(2, 6, 0.6, 0.1);
  run(3);
  ASSERT_EQ(only_tree().culprits.size(), 2);
  EXPECT_EQ(only_tree().culprits[0].job.id, "greedy");
  EXPECT_NEAR(only_tree().culprits[0].share, 1 / 1.7, 0.02);
  EXPECT_TRUE(only_tree().victims.at(0).crosses_root);
}

TEST_F(CongestionTest, AServersWaitIsNotThatOfAJobThatStillGetsWhatItAsksFor) {
  job("light", {9});
  job("heavy", {4});
  job("rival", {6, 10});
  flow(8, 9, 0.2);
  run(3);
  flow(8, 4, 0.4, 0.4);
  flow(10, 6, 0.6, 0.3);
  run(3);
  EXPECT_EQ(judgement("heavy").verdict, Verdict::kOtherJob);
  EXPECT_EQ(judgement("light").verdict, Verdict::kNotNetwork);
}

TEST_F(CongestionTest, AHostThatDoesNotTakeItsPacketsIsASlowReceiver) {
  job("a", {0, 1});
  flow(0, 1, 0.2, 0.6);
  stall(to_host(1), 0.6);
  run(3);
  EXPECT_EQ(only_tree().root, to_host(1));
  EXPECT_EQ(only_tree().kind, RootKind::kSlowReceiver);
  EXPECT_EQ(judgement("a").verdict, Verdict::kFaultyLink);
}

TEST_F(CongestionTest, AFullDegradedLinkIsARootEvenAtItsSender) {
  build(host(0));
  job("a", {0, 1});
  flow(0, 1, 0.25);
  flow(1, 0, 0.25, 0.55);
  run(3);
  ASSERT_EQ(trees().size(), 2);
  for (const StandingTree& standing : trees()) {
    EXPECT_EQ(standing.tree.kind, RootKind::kDegradedLink);
    EXPECT_NEAR(standing.tree.lost / kLink, 0.55, 0.01);
  }
  EXPECT_EQ(judgement("a").verdict, Verdict::kFaultyLink);
}

TEST_F(CongestionTest, FullLinksThatNobodyWaitsForAreNoCongestion) {
  job("a", {0, 4});
  flow(0, 4, 0.98, 0.02);
  flow(4, 0, 0.98, 0.02);
  run(5);
  EXPECT_THAT(trees(), IsEmpty());
  EXPECT_EQ(judgement("a").verdict, Verdict::kNotNetwork);
}

TEST_F(CongestionTest, CannotTellWhereAWaitLeadsNowhere) {
  job("a", {0, 4});
  flow(0, 4, 0.2, 0.6);
  run(3);
  EXPECT_THAT(trees(), IsEmpty());
  EXPECT_EQ(judgement("a").verdict, Verdict::kCannotTell);
}

TEST_F(CongestionTest, CannotTellWithoutWaitCounters) {
  counts_wait_ = false;
  gather();
  run(3);
  EXPECT_EQ(diagnostician_->congestion().at, std::nullopt);
  EXPECT_EQ(judgement("gather").verdict, Verdict::kCannotTell);
}

TEST_F(CongestionTest, FindsARootThatDoesNotAnswerByItsPeer) {
  silent_ = {to_host(0)};
  gather();
  run(3);
  EXPECT_EQ(only_tree().root, to_host(0));
}

TEST_F(CongestionTest, FindsARootThatIsFullOnlyInBursts) {
  job("gather", {0, 1, 2});
  flow(1, 0, 0.25, 0.25);
  flow(2, 0, 0.25, 0.25);
  run(3);
  EXPECT_EQ(only_tree().root, to_host(0));
}

TEST_F(CongestionTest, EpisodesDoNotFlicker) {
  const auto burst = [&](int on, int off) {
    flood();
    run(on);
    quiet();
    run(off);
  };
  run(1);
  burst(1, 10);
  EXPECT_THAT(episodes_, IsEmpty()) << "one second is no episode";
  for (int i = 0; i < 3; ++i) burst(2, 3);
  ASSERT_EQ(episodes_.size(), 1);
  EXPECT_EQ(trees().size(), 1);
  run(5);
  EXPECT_THAT(trees(), IsEmpty());
  const Episode& episode = episodes_.begin()->second;
  EXPECT_FALSE(episode.open);
  EXPECT_NEAR(Seconds{episode.during.length()}.count(), 12, 0.01);
  EXPECT_NEAR(episode.lost_bytes / kLink, 6, 0.01);
}

TEST_F(CongestionTest, AJobThatIsSeldomInMpiHasNotLostMuch) {
  const Job listed{.hosts = {"h0"}, .start = samples::at(0)};
  Toll toll{.watched = Seconds{10}, .lost = {.placement = Seconds{5}}};
  EXPECT_EQ(judge(listed, {&toll, 1}, 0.6, samples::at(10)).verdict, Verdict::kPlacement);
  EXPECT_EQ(judge(listed, {&toll, 1}, 0.05, samples::at(10)).verdict, Verdict::kNotNetwork);
  toll.unreported = Seconds{4};
  EXPECT_EQ(judge(listed, {&toll, 1}, 0.05, samples::at(10)).verdict, Verdict::kPlacement)
      << "waiting for storage is not time in MPI";
}

}  // namespace
}  // namespace weft::analysis
