#include "model/text.h"

#include <gmock/gmock.h>

#include "model/guid.h"
#include "model/hostlist.h"
#include "model/time.h"

namespace weft {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Guid, KeepsAllSixtyFourBits) {
  EXPECT_EQ(to_string(*parse_guid("0XFC6A1C0300B00030")), "0xfc6a1c0300b00030");
  EXPECT_EQ(to_string(*parse_guid("2c9")), "0x00000000000002c9");
  for (const char* bad : {"", "0x", "-1", "0x12 ", "0xfc6a1c0300b000301", "leaf1"}) {
    EXPECT_FALSE(parse_guid(bad)) << bad;
  }
}

TEST(Time, ReadsUnixSecondsAndRfc3339) {
  const Time expected = from_unix_ms(1'769'860'800'250);
  for (const char* text :
       {"1769860800.25", "2026-01-31T12:00:00.25Z", "2026-01-31T13:30:00.250+01:30",
        "2026-01-31T07:00:00.25-05:00", "2026-01-31T13:00:00.25 01:00"}) {
    EXPECT_EQ(parse_time(text), expected) << text;
  }
  EXPECT_EQ(to_rfc3339(expected), "2026-01-31T12:00:00.250Z");
}

TEST(Time, RefusesWhatIsNoTime) {
  for (const char* bad :
       {"", "now", "-5", "nan", "1e400", "999999999999999", "2026-02-30T00:00:00Z",
        "2026-01-31T12:00:00", "2026-01-31T25:00:00Z", "1969-01-01T00:00:00Z"}) {
    EXPECT_FALSE(parse_time(bad)) << bad;
  }
}

TEST(Duration, TakesAUnit) {
  EXPECT_EQ(parse_duration("250us"), 250us);
  EXPECT_EQ(parse_duration("0.1s"), 100ms);
  EXPECT_EQ(parse_duration("5m"), 5min);
  EXPECT_EQ(parse_duration("3"), 3s);
  for (const char* bad : {"", "s", "-1s", "1 s", "1parsec", "999999999d"}) {
    EXPECT_FALSE(parse_duration(bad)) << bad;
  }
}

TEST(Hostlist, KeepsOrderAndPadding) {
  EXPECT_THAT(expand_hostlist("b04-[09-10]"), ElementsAre("b04-09", "b04-10"));
  EXPECT_THAT(expand_hostlist("a,b[001,003],c"), ElementsAre("a", "b001", "b003", "c"));
  EXPECT_THAT(expand_hostlist("r[1-2]n[9-10]-ib"),
              ElementsAre("r1n9-ib", "r1n10-ib", "r2n9-ib", "r2n10-ib"));
  EXPECT_THAT(expand_hostlist(""), ElementsAre());
}

TEST(Hostlist, NamesTheMistake) {
  for (const auto& mistake : {std::pair{"n[1-", "brackets"},
                              {"n]", "brackets"},
                              {"n[]", "empty"},
                              {"n[3-1]", "backwards"},
                              {"n[a]", "not a number"},
                              {"n[0-4294967295]", "more than"},
                              {"n[1-999]c[1-999]", "more than"}}) {
    EXPECT_THAT([&] { expand_hostlist(mistake.first); },
                ThrowsMessage<std::invalid_argument>(HasSubstr(mistake.second)));
  }
}

TEST(ValidText, ReplacesOnlyWhatIsBroken) {
  using namespace std::string_view_literals;
  EXPECT_EQ(valid_text("Zoë 線 😀"), "Zoë 線 😀");
  EXPECT_EQ(valid_text("a\0b\xffz"sv), "a\uFFFDb\uFFFDz");
  EXPECT_EQ(valid_text("\xc0\x80"), "\uFFFD\uFFFD") << "an overlong NUL";
  EXPECT_EQ(valid_text("\xed\xa0\x80"), "\uFFFD\uFFFD\uFFFD") << "a surrogate";
  EXPECT_EQ(valid_text("\xe7\xb7"), "\uFFFD\uFFFD") << "cut short";
}

}  // namespace
}  // namespace weft
