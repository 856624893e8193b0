#include "formats/forwarding_tables.h"

#include <gmock/gmock.h>

#include "formats/format_error.h"

namespace weft::formats {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

const std::string kHeading =
    "Unicast lids [0x0-0x4] of switch Lid 1 guid 0x0000000000000100 (leaf (a)):\n"
    "  Lid  Out   Destination\n"
    "       Port     Info \n";
const std::string kEntries =
    "0x0001 000 : (Switch portguid 0x0000000000000101: 'leaf (a)')\n"
    "0x0002 017 : (Channel Adapter portguid 0x0000000000000a11: 'n1 HCA-1')\n"
    "0x0004 129 : (path #2 out of 2: portguid 0x0000000000000a21)\n";
const std::string kWhole = kHeading + kEntries + "3 valid lids dumped \n";
const ForwardingTable kTable{{0x100}, {kNoRoute, 0, 17, kNoRoute, 129}};

SavedTable only_table(const std::string& text) {
  const auto tables = read_forwarding_tables(text);
  EXPECT_EQ(tables.size(), 1U);
  return tables.at(0);
}

std::string with(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

std::string refusal(const std::string& text) try {
  read_forwarding_tables(text);
  return "accepted";
} catch (const FormatError& error) {
  return error.what();
}

TEST(ForwardingTables, ReadsEachTableOfAFile) {
  const auto tables = read_forwarding_tables(kWhole + with(kWhole, "0100", "0200"));
  ASSERT_EQ(tables.size(), 2U);
  EXPECT_EQ(tables[0].table, kTable);
  EXPECT_EQ(tables[0].description, "leaf (a)");
  EXPECT_EQ(tables[0].port_guid, Guid{0x101});
  EXPECT_EQ(tables[1].table.switch_guid, Guid{0x200});
  EXPECT_EQ(tables[1].line, 8U);
}

TEST(ForwardingTables, ReadsATableHoweverItWasPrintedAndSaved) {
  const std::string noise = "Last login: Monday\r\n[root@head ~]# dump_fts\r\n3 users\n";
  for (const std::string& text : {
           noise + with(kWhole, "0x0004", noise + "  0x0004") + "[root@head ~]# ",
           with(kWhole, "Lid 1", "DR path slid 0; dlid 0; 0,1,7"),
           with(kWhole, "0x0002 01", "0x0002 01ibwarn: [77] mad_rpc: failed\nibwarn: [77] again\n"),
           kHeading + kEntries + "/usr/sbin/ibroute: iberror: failed: dump tables\n",
           kHeading + "0x0001 000 \n0x0002\t017\n0x0004 129 \n3 valid lids dumped\n",
           with(with(kWhole, "0x0004", "0x0003 255 : (illegal port)\n0x0004"), "3 valid", "4"),
           kWhole +
               "Multicast mlids [0xc000-0xc3ff] of switch Lid 1 guid 0x100 (leaf):\n0xc000 x\n",
           std::string{"Unicast lids [0-4] of switch Lid 1 guid 0x0000000000000100 ('leaf'):\n"
                       "0x0001 000 # Switch\n0x0002 017 # CA\n0x0004 129 # CA\n4 lids dumped\n"},
       }) {
    EXPECT_TRUE(holds_forwarding_tables(text));
    EXPECT_EQ(only_table(text).table, kTable) << text;
    EXPECT_THAT(only_table(text).damage, ElementsAre()) << text;
  }
}

TEST(ForwardingTables, ReportsDamageAndKeepsTheRest) {
  const SavedTable repeated = only_table(kHeading + "0x0002 001\n0x0002 003\n0x0002 005\n");
  EXPECT_EQ(repeated.table.port_for(2), 5);
  EXPECT_THAT(repeated.damage, ElementsAre("line 5: LID 0x0002 repeats or is out of order",
                                           "line 6: it stops at LID 0x0002 of 0x0004"));
  EXPECT_THAT(only_table(with(kWhole, "3 valid", "4 valid")).damage,
              ElementsAre("line 7: it has 3 of its 4 entries"));
  EXPECT_THAT(only_table(with(kWhole, "[0x0-", "[0x2-")).damage,
              ElementsAre("line 1: it starts at LID 0x0002"));
  EXPECT_THAT(
      only_table("SubnGet(LFT) failed on switch 'leaf' Node GUID 0x100 SMA\n" + kWhole).damage,
      ElementsAre("line 1: part of it was not read"));
}

TEST(ForwardingTables, NeverTakesACutTableForAWholeOne) {
  for (std::size_t size = kHeading.size(); size < kWhole.size(); ++size) {
    const SavedTable cut = only_table(kWhole.substr(0, size));
    EXPECT_EQ(cut.damage.empty(), cut.table == kTable) << size;
  }
}

TEST(ForwardingTables, RefusesWhatItCannotReadWithItsLine) {
  EXPECT_THAT(refusal(with(kWhole, "017", "300")), StartsWith("line 5: expected a LID and a port"));
  EXPECT_THAT(refusal(with(kWhole, "129", "1z9")), StartsWith("line 6: expected a LID and a port"));
  EXPECT_THAT(refusal(with(kWhole, " guid", "\nguid")), StartsWith("line 1: the heading lacks"));
  EXPECT_THAT(refusal(kEntries + kWhole), StartsWith("line 1: this entry has no"));
  EXPECT_THAT(refusal("a\nb\n"), StartsWith("line 2: the file ends without a unicast table"));
}

}  // namespace
}  // namespace weft::formats
