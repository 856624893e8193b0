#include <gmock/gmock.h>

#include "analysis/broadcast_advice.h"
#include "analysis/broadcast_cost.h"

namespace weft::analysis {
namespace {

using enum BroadcastAlgorithm;

constexpr double kStartUp = 2e-6;
constexpr double kPerByte = 1e-10;
constexpr RankLayout kEightHosts{8, 8, 7};
constexpr double kMebibyte = 1 << 20;

/// A plain chain and a binomial tree on eight hosts, and a library that takes `library` trees.
BroadcastSweep textbook_sweep(double library) {
  BroadcastSweep sweep{kEightHosts};
  for (std::uint64_t bytes = 8; bytes <= 64 << 20; bytes *= 2) {
    const Seconds message{kStartUp + (kPerByte * static_cast<double>(bytes))};
    sweep.timings.push_back({{kChain}, bytes, 7 * message});
    sweep.timings.push_back({{kKnomial, 0, 2}, bytes, 3 * message});
    sweep.timings.push_back({{kLibrary}, bytes, library * 3 * message});
  }
  return sweep;
}

TEST(TimeCurve, FollowsAChangeOfProtocol) {
  const auto truth = [](double bytes) {
    return bytes < 1e5 ? 1e-6 + (bytes * 1e-9) : 2e-4 + (bytes * 1e-10);
  };
  std::vector<SizedTime> points;
  for (double bytes = 1; points.size() < 28; bytes *= 2) points.push_back({bytes, truth(bytes)});
  const TimeCurve curve{points};
  EXPECT_EQ(curve.pieces(), 2);
  for (const double bytes : {3.0, 5e4, 3e5, 1e9})
    EXPECT_NEAR(curve.seconds(bytes) / truth(bytes), 1, 0.01);

  const FitError error = leave_one_out_error(points).value();
  EXPECT_LT(error.typical, 0.01);
  EXPECT_GT(error.worst, 0.1) << "the sizes beside the step cannot be predicted";
}

TEST(TimeCurve, OneSizeIsAConstantOfUnknownError) {
  const std::vector<SizedTime> points{{64, 1}, {64, 2}, {64, 90}};
  EXPECT_DOUBLE_EQ(TimeCurve{points}.seconds(1000), 2);
  EXPECT_FALSE(leave_one_out_error(points));
}

TEST(BroadcastCost, GivesTheTextbookTimesOfWhatWasNotRun) {
  const BroadcastCost cost{textbook_sweep(5)};
  EXPECT_LT(cost.error().worst, 1e-6);
  const double bytes = 16 * kMebibyte;
  EXPECT_NEAR(cost.seconds({kPipelinedChain, 1 << 20}, kEightHosts, bytes),
              (16 + 8 - 2) * (kStartUp + (kMebibyte * kPerByte)), 1e-9);
  EXPECT_NEAR(cost.seconds({kScatterAllgather}, kEightHosts, bytes),
              ((3 + 7) * kStartUp) + (2 * 7 * bytes * kPerByte / 8), 1e-9);
  EXPECT_NEAR(cost.seconds({kKnomial, 0, 4}, {16, 16, 15}, bytes),
              2 * (kStartUp + (3 * bytes * kPerByte)), 1e-9);
}

TEST(BroadcastAdvice, SmallSizesGoByTreeAndLargeOnesByPipeline) {
  const auto best = [](double bytes, RankLayout layout) {
    const BroadcastLoad load{.count = 10, .mean_bytes = bytes};
    return rank_broadcasts({&load, 1}, layout, textbook_sweep(2)).front();
  };
  EXPECT_EQ(best(1024, kEightHosts).method, (BroadcastMethod{kKnomial, 0, 2}));
  EXPECT_EQ(best(1024, kEightHosts).basis, Basis::kMeasured);
  EXPECT_EQ(best(64 * kMebibyte, kEightHosts).method, (BroadcastMethod{kPipelinedChain, 1 << 20}));
  EXPECT_EQ(best(64 * kMebibyte, kEightHosts).basis, Basis::kModelled);

  const RankLayout dealt_round_robin{32, 8, 31};
  EXPECT_EQ(best(64 * kMebibyte, dealt_round_robin).method.algorithm, kTopologyChain);
}

TEST(BroadcastAdvice, TheLibraryIsOverruledOnlyWhereItLoses) {
  const auto choice = [](double library) {
    const BroadcastLoad load{.count = 1, .mean_bytes = kMebibyte};
    return choose_broadcast(rank_broadcasts({&load, 1}, kEightHosts, textbook_sweep(library)), 0,
                            [](const BroadcastMethod&) { return true; });
  };
  EXPECT_EQ(choice(0.9).algorithm, kLibrary);
  EXPECT_EQ(choice(1.5), (BroadcastMethod{kKnomial, 0, 2}));
}

}  // namespace
}  // namespace weft::analysis
