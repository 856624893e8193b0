#include <gtest/gtest.h>

#include <map>
#include <numeric>
#include <random>

#include "collectors/mpi/backend/members.h"
#include "collectors/mpi/backend/table.h"

namespace weft::mpi {
namespace {

TEST(Table, AgreesWithAMapThroughRandomChanges) {
  static QuickTable<int> table;  // It never frees its memory.
  std::map<std::uint64_t, int> expected;
  std::mt19937 random{1};
  for (int step = 0; step < 100'000; ++step) {
    const std::uint64_t key = 64 * (1 + random() % 3000);
    if (random() % 2 == 0) {
      table.put(key, step);
      expected[key] = step;
    } else {
      const auto entry = expected.extract(key);
      int taken = -1;
      ASSERT_EQ(table.take(key, taken), !entry.empty());
      ASSERT_EQ(taken, entry ? entry.mapped() : -1);
      ASSERT_FALSE(table.take(key, taken));
    }
  }
  for (const auto& [key, value] : expected) {
    int taken = -1;
    EXPECT_TRUE(table.take(key, taken));
    EXPECT_EQ(taken, value);
  }
}

TEST(Members, KeepsARegularGroupAsOneRun) {
  Members members;
  for (int rank = 99'999; rank >= 0; rank -= 3) members.append(rank);
  ASSERT_EQ(members.runs().size(), 1U);
  EXPECT_EQ(members.runs()[0], (segment::Run{99'999, 33'334, -3}));
  EXPECT_EQ(members.at(33'333), 0U);
  EXPECT_EQ(members.at(33'334), kNoPeer);
  EXPECT_FALSE(members.has_outsiders());
}

TEST(Members, FindsEveryMemberOfAShuffledGroupWithOutsiders) {
  std::vector<WorldRank> ranks(1000);
  std::iota(ranks.begin(), ranks.end(), 0);
  ranks.insert(ranks.end(), 300, kNoPeer);
  std::shuffle(ranks.begin(), ranks.end(), std::mt19937{1});
  Members members;
  for (const WorldRank rank : ranks) members.append(rank);
  for (int i = 0; i < members.size(); ++i) ASSERT_EQ(members.at(i), ranks[i]);
  EXPECT_EQ(members.size(), 1300);
  EXPECT_TRUE(members.has_outsiders());
}

}  // namespace
}  // namespace weft::mpi
