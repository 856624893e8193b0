#include <gmock/gmock.h>

#include "runtime/files.h"
#include "tests/fuzz/target.h"

namespace weft::fuzz {
namespace {

namespace fs = std::filesystem;

/// A seed that is refused would leave the fuzzer outside the parser.
TEST(FuzzTargets, AcceptTheirSeeds) {
  for (const Target& target : all_targets()) {
    const Seeds seeds = target.seeds();
    EXPECT_FALSE(seeds.empty()) << target.name;
    for (std::size_t i = 0; i < seeds.size(); ++i) {
      EXPECT_TRUE(target.accepts(seeds[i])) << target.name << ", seed " << i + 1;
    }
  }
}

/// Each is in a folder that is named after its target. Some fail only under a sanitizer.
TEST(FuzzTargets, SurviveWhatOnceBrokeThem) {
  const Targets targets = all_targets();
  for (const fs::path& folder : fs::directory_iterator{"tests/fuzz/findings"}) {
    const auto target = std::ranges::find(targets, folder.filename().string(), &Target::name);
    ASSERT_NE(target, targets.end()) << folder;
    for (const fs::path& file : fs::directory_iterator{folder}) {
      EXPECT_NO_THROW(target->accepts(read_file(file))) << file;
    }
  }
}

}  // namespace
}  // namespace weft::fuzz
