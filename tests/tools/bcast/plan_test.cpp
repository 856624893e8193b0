#include "tools/bcast/plan.h"

#include <gmock/gmock.h>

#include <deque>

#include "tools/bcast/payload.h"

namespace weft::bcast {
namespace {

using enum BroadcastAlgorithm;
using ::testing::ElementsAre;
using Bytes = std::vector<std::byte>;

/// Runs every rank's plan, with sends that complete only once they have been received.
class Rehearsal {
 public:
  Rehearsal(const BroadcastMethod& method, const std::vector<std::string>& hosts, int root,
            std::size_t bytes)
      : buffers(hosts.size(), Bytes(bytes)) {
    for (int rank = 0; rank < std::ssize(hosts); ++rank) {
      prepare(buffers[rank], 1, rank == root);
      const Plan plan = plan_for(method, {hosts, root, rank}, bytes);
      left.emplace_back(plan.begin(), plan.end());
    }
    for (bool moved = true; moved;) {
      moved = false;
      for (int rank = 0; rank < std::ssize(hosts); ++rank) moved |= advance(rank);
    }
  }

  std::vector<Bytes> buffers;
  std::vector<std::deque<Round>> left;

 private:
  bool advance(int rank) {
    if (left[rank].empty()) return false;
    Round& round = left[rank].front();
    if (round.sends.empty() && round.receives.empty()) {
      left[rank].pop_front();
      return true;
    }
    return std::erase_if(round.sends, [&](const Transfer& send) { return deliver(rank, send); }) >
           0;
  }

  bool deliver(int from, const Transfer& send) {
    if (left[send.peer].empty()) return false;
    auto& receives = left[send.peer].front().receives;
    const auto receive = std::ranges::find(receives, from, &Transfer::peer);
    if (receive == receives.end()) return false;
    EXPECT_EQ(receive->bytes, send.bytes);
    std::copy_n(&buffers[from].at(send.offset), send.bytes,
                &buffers[send.peer].at(receive->offset));
    receives.erase(receive);
    return true;
  }
};

TEST(BroadcastPlan, EveryAlgorithmDeliversForAnyCountRootAndSizeWithoutBuffering) {
  const std::vector<BroadcastMethod> methods{
      {kChain},         {kPipelinedChain, 16}, {kTopologyChain, 16}, {kKnomial, 0, 2},
      {kKnomial, 0, 3}, {kScatterAllgather},   {kTwoLevel},          {kTwoLevel, 16}};
  std::vector<std::string> hosts{"n0"};
  for (int ranks = 2; ranks <= 13; ++ranks) {
    hosts.push_back("n" + std::to_string(ranks % 3));
    for (const BroadcastMethod& method : methods) {
      for (const int root : {0, ranks / 2, ranks - 1}) {
        for (const std::size_t bytes : {1, 16, 101}) {
          SCOPED_TRACE(fmt::format("{}, {} ranks, root {}, {} bytes", to_string(method.algorithm),
                                   ranks, root, bytes));
          const Rehearsal run{method, hosts, root, bytes};
          for (const Bytes& buffer : run.buffers)
            ASSERT_EQ(first_wrong_byte(buffer, 1), std::nullopt);
          for (const auto& rounds : run.left) ASSERT_TRUE(rounds.empty());
        }
      }
    }
  }
}

TEST(BroadcastPlan, PlacesAreVisitedOnceAndTheRootsOwnComeFirst) {
  const std::vector<std::string> places{"top.a.n1", "top.b.n3", "top.a.n2", "top.b.n30",
                                        "top.a.n1", "top.b.n3", "top.a.n2", "top.b.n30"};
  const Orders orders{places, 7, 0};
  EXPECT_THAT(orders.by_place, ElementsAre(7, 3, 1, 5, 0, 4, 2, 6));
  EXPECT_THAT(orders.leaders, ElementsAre(7, 1, 0, 2));
  EXPECT_THAT(orders.neighbours, ElementsAre(0, 4));
}

TEST(BroadcastPayload, MissingStaleAndMisplacedBytesAreFound) {
  Bytes buffer(64);
  prepare(buffer, 1, false);
  EXPECT_EQ(first_wrong_byte(buffer, 1), 0);
  prepare(buffer, 1, true);
  EXPECT_NE(first_wrong_byte(buffer, 2), std::nullopt);
  std::copy_n(buffer.begin(), 16, buffer.begin() + 32);
  EXPECT_EQ(first_wrong_byte(buffer, 1), 32);
}

}  // namespace
}  // namespace weft::bcast
