#include "analysis/traffic/report_owners.h"

#include <gmock/gmock.h>

#include "tests/support/samples.h"

namespace weft::analysis {
namespace {

using samples::at;

const std::vector kAttempts{
    std::make_shared<const Job>(
        Job{.key = {"lab", "7", 0}, .uid = 1, .start = at(0), .end = at(100)}),
    std::make_shared<const Job>(Job{.key = {"lab", "7", 1}, .uid = 1, .start = at(200)})};

JobKey owner_of(const JobKey& claimed, double from, std::uint32_t uid = 1) {
  return ReportOwners{kAttempts}.key_for(
      {.job = claimed, .uid = uid, .period = {at(from), at(from + 2)}});
}

TEST(ReportOwners, AnAgentThatIsNotToldItsAttemptIsPlacedByTime) {
  EXPECT_EQ(owner_of({"", "7", 0}, 50), kAttempts[0]->key);
  EXPECT_EQ(owner_of({"", "7", 0}, 300), kAttempts[1]->key);
}

TEST(ReportOwners, AnAttemptMayBeInheritedButNotOutgrown) {
  EXPECT_EQ(owner_of({"lab", "7", 5}, 300), kAttempts[1]->key);
  EXPECT_EQ(owner_of({"lab", "7", 0}, 300), kAttempts[0]->key);
}

TEST(ReportOwners, OtherClustersAndOtherUsersAreKeptApart) {
  EXPECT_EQ(owner_of({"east", "7", 1}, 300), (JobKey{"east", "7", 1}));
  EXPECT_EQ(owner_of({"lab", "7", 1}, 300, 2), (JobKey{"lab", "7~2", 1}));
}

}  // namespace
}  // namespace weft::analysis
