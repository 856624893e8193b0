#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "formats/error_thresholds.h"
#include "formats/format_error.h"
#include "formats/node_name_map.h"

namespace weft::formats {
namespace {

using testing::ElementsAre;
using testing::Pair;
using testing::StartsWith;
using testing::ThrowsMessage;

TEST(NodeNameMap, ReadsQuotedAndBareNames) {
  EXPECT_THAT(read_node_name_map("# Row A\r\n\r\n0x1 \"leaf #1 (rack 2)\"  # new\r\n"
                                 " 0X0A\tspine 2 # old\n0x1 \"again\"\n0x5\n"
                                 "17 \"decimal\"\n0002c90300a00010 \"bare\""),
              ElementsAre(Pair(Guid{1}, "leaf #1 (rack 2)"), Pair(Guid{10}, "spine 2"),
                          Pair(Guid{17}, "decimal"), Pair(Guid{0x2c90300a00010}, "bare")));
}

TEST(NodeNameMap, RefusesWhatIsNoGuid) {
  EXPECT_THAT([] { read_node_name_map("0x1 a\n0x2g b\n"); },
              ThrowsMessage<FormatError>(StartsWith("line 2: '0x2g' is not a GUID")));
}

TEST(ErrorThresholds, ReadsCountsByTheirLibibmadNames) {
  EXPECT_THAT(read_error_thresholds("#PortRcvErrors=1\r\nSymbolErrorCounter=3\r\n\r\n"
                                    " VL15Dropped = 0x10 # noisy\nSymbolErrorCounter=10"),
              ElementsAre(Pair(Counter::kSymbolErrors, 10), Pair(Counter::kVl15Dropped, 16)));
}

TEST(ErrorThresholds, RefusesUnknownNamesAndBadCounts) {
  for (const char* line : {"symbolerrorcounter=1", "PortRcvErrors", "PortRcvErrors=-1",
                           "PortRcvErrors=1.5", "PortRcvErrors=99999999999999999999"}) {
    EXPECT_THAT([&] { read_error_thresholds(std::string{"\n"} + line); },
                ThrowsMessage<FormatError>(StartsWith("line 2: ")));
  }
}

}  // namespace
}  // namespace weft::formats
