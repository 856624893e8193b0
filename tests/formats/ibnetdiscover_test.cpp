#include "formats/ibnetdiscover.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>

#include "formats/format_error.h"
#include "runtime/files.h"

namespace weft::formats {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

std::string mixed() { return read_file("tests/fixtures/mixed.topo"); }
Topology topology_of(std::string_view text) { return read_ibnetdiscover(text).topology; }

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  EXPECT_THAT(text, HasSubstr(std::string{from}));
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string refusal(std::string_view text) try {
  read_ibnetdiscover(text);
  return "accepted";
} catch (const FormatError& error) {
  return error.what();
}

TEST(Ibnetdiscover, ReadsEveryFieldOfThePlainForm) {
  const TopologyFile file = read_ibnetdiscover(mixed());
  EXPECT_EQ(file.origin, Guid{0xa21});
  EXPECT_THAT(file.warnings, ElementsAre());
  EXPECT_EQ(file.topology.nodes().size(), 8U);
  EXPECT_EQ(file.topology.port_count(), 18U);

  const Node expected{.guid = {0xa40},
                      .system_guid = {0xa40},
                      .kind = NodeKind::kAdapter,
                      .description = "qdr HCA-1",
                      .vendor_id = 0x2c9,
                      .device_id = 0x673c,
                      .port_count = 2,
                      .ports = {{1, {0xa41}, 16, 2, {8, LinkSpeed::kQdr}, {{0x200}, 3}},
                                {2, {0xa42}, 20, 2, {12, LinkSpeed::kDdr}, {{0x200}, 4}}}};
  EXPECT_EQ(*file.topology.find({0xa40}), expected);
  const Node& top = *file.topology.find({0x100});
  EXPECT_EQ(top.description, "new #1 \"top\"");
  EXPECT_EQ(*top.find_port(4), (Port{4, {0x100}, 1, 0, {4, LinkSpeed::kEdr}, {{0x100}, 5}}));
  EXPECT_EQ(file.topology.find({0x108})->kind, NodeKind::kAggregation);
  EXPECT_EQ(file.topology.find({0xb10})->kind, NodeKind::kRouter);
}

TEST(Ibnetdiscover, ReadsAFileHoweverItWasSaved) {
  std::string utf16 = "\xff\xfe";
  for (const char c : replaced(mixed(), "\n", "\r\n")) utf16 += {c, '\0'};
  const std::string banner =
      "Last login: Monday\n[root@head ~]# ibnetdiscover\n[1] 4242\n[2]+  Done\n"
      "Switch room closed on Friday\nibwarn: [77] mad_rpc: failed\n";
  const std::vector<std::string> variants{
      utf16,
      "\xef\xbb\xbf" + mixed().substr(mixed().find("vendid")),
      replaced(mixed(), "\n", "\r\n"),
      replaced(mixed(), "\n", "\r"),
      replaced(mixed(), "\n", " \n    "),
      replaced(mixed(), "\t", " "),
      replaced(mixed(), "\t", "\xc2\xa0"),
      replaced(mixed(), "\nCa", "\n\x1b[01;31m\x1b[KCa\x1b[m"),
      banner + replaced(mixed(), "\n[3]", "\n" + banner + "[3]") + "[root@head ~]# ",
      replaced(mixed(), "4xNDR", "4xNDR s=4 w=2 v=4"),
  };
  for (const auto& variant : variants) EXPECT_EQ(topology_of(variant), topology_of(mixed()));
}

TEST(Ibnetdiscover, ReadsTheGroupedForm) {
  std::string text = "Chassis 1 (guid 0x100)\n\n# Spine Nodes\n" + mixed();
  text = replaced(text, "sysimgguid=0x100", "sysimgguid=0x100\t\t# Chassis 1 (core)");
  text = replaced(text, "0x100(100)", "0x100(100)\t# ISR9288 Line 1 Chip 1");
  text = replaced(text, "\n[3]\t\"S", "\n[3][ext 14]\t\"S");
  text = replaced(text, "0100\"[3]", "0100\"[3][ext 14]");
  text =
      replaced(text, "vendid=0x2c9\ndevid=0xc738", "Non-Chassis Nodes\nvendid=0x2c9\ndevid=0xc738");
  EXPECT_EQ(topology_of(text), topology_of(mixed()));
}

TEST(Ibnetdiscover, ReadsThePortsFormAndCompletesCablesSeenFromOneEnd) {
  const Topology topology = topology_of(
      "DR path slid 0; dlid 0; 0 -> new Channel Adapter {a1} portnum 1 lid 0-0 \"\"\n"
      "CA     7  2 0x00000000000000a2 2x XDR - SW     1 10 0x0000000000000100 ( 'bob's' - 'a - b ' "
      ")\n"
      "SW     1 36 0x0000000000000100 4x ???                                    'a - b '\n");
  const Node adapter{.guid = {0xa2},
                     .description = "bob's",
                     .port_count = 2,
                     .ports = {{2, {0xa2}, 7, 0, {2, LinkSpeed::kXdr}, {{0x100}, 10}}}};
  const Node leaf{.guid = {0x100},
                  .kind = NodeKind::kSwitch,
                  .description = "a - b ",
                  .port_count = 36,
                  .ports = {{10, {0x100}, 1, 0, {2, LinkSpeed::kXdr}, {{0xa2}, 2}}}};
  EXPECT_THAT(topology.nodes(), ElementsAre(adapter, leaf));
}

TEST(Ibnetdiscover, WarnsOfWhatItLeavesOut) {
  const TopologyFile file = read_ibnetdiscover(
      "CA 7 1 0xa1 4x GDR - SW 1 1 0x100 ( 'a' - 's' )\n"
      "SW 2 1 0x200 4x EDR - CA 7 1 0xa1 ( 't' - 'a' )\n");
  EXPECT_EQ(file.topology.port_count(), 2U);
  EXPECT_THAT(file.warnings, ElementsAre(StartsWith("line 1: 'GDR'"), StartsWith("line 2: left")));
}

TEST(Ibnetdiscover, RefusesDamageWithItsLine) {
  const std::string text = mixed();
  EXPECT_THAT(refusal(""), StartsWith("line 1: the file ends without a switch"));
  EXPECT_THAT(refusal("a,b\n1,2\n"), StartsWith("line 2: the file ends without a switch"));
  EXPECT_THAT(refusal(text.substr(0, text.find("Rt\t"))),
              StartsWith("line 27: the file never describes node 0x0000000000000b10"));
  EXPECT_THAT(refusal(text + text), HasSubstr("node 0x0000000000000100 is described twice"));
  EXPECT_THAT(refusal(text.substr(text.find("[1]"))), StartsWith("line 1: expected a Switch"));
  EXPECT_THAT(refusal(replaced(text, "lid 10 4x", "lid 70000 4x")),
              StartsWith("line 11: expected a LID at '70000"));
  EXPECT_THAT(refusal(replaced(text, "lid 10 4x", "lid 10\n4x")),
              StartsWith("line 11: expected a width and speed"));
  EXPECT_THAT(refusal(replaced(text, "lmc 2", "lmc 9")), HasSubstr("expected an LMC"));
  EXPECT_THAT(refusal(replaced(text, "Switch\t9", "Switch\t8")),
              StartsWith("line 16: node 0x0000000000000100 has ports 1 to 8, and no port 9"));
  EXPECT_THAT(refusal(replaced(text, "\n[9]", "\n[5]")), StartsWith("line 16: port 0x"));
  EXPECT_THAT(refusal("CA 7 1 0xa1 4x EDR - SW 1 1 0x100 ( 'a'"),
              StartsWith("line 1: expected two"));
}

TEST(Ibnetdiscover, ReadsOrRefusesAFileCutAnywhere) {
  const std::string text = mixed();
  for (std::size_t size = 0; size < text.size(); ++size) {
    const std::string outcome = refusal(text.substr(0, size));
    const bool lacks_a_node = size > text.find("(a11)") && size < text.find("Rt\t");
    EXPECT_TRUE(!lacks_a_node || outcome.starts_with("line ")) << size;
  }
}

TEST(Ibnetdiscover, ReadsFilesFromRealClusters) {
  const std::filesystem::path folder = "../shared/data/topologies";
  if (!exists(folder)) GTEST_SKIP() << folder << " is absent";
  struct Sample {
    const char* name;
    std::array<std::size_t, 3> switches_adapters_links;
  };
  for (const auto& [name, expected] :
       std::initializer_list<Sample>{{"selene-compute-hdr.topo", {666, 4341, 12852}},
                                     {"ufm-lab-mixed-speeds.topo", {2, 13, 16}},
                                     {"dgx-ndr-rails.topo", {40, 582, 1114}},
                                     {"gb200-lone-hca.topo", {0, 1, 0}},
                                     {"stage-qdr-fdr10.topo", {8, 144, 192}},
                                     {"psmn-x5-qdr-ddr.topo", {11, 89, 159}},
                                     {"edr-loopback-error-line.topo", {2, 6, 10}},
                                     {"manpage-sdr-grouping.topo", {2, 4, 7}},
                                     {"avakas.ports", {25, 281, 569}},
                                     {"plafrim.ports", {9, 125, 201}},
                                     {"plafrim2-subnet0.ports", {7, 96, 155}},
                                     {"plafrim2-subnet1.ports", {1, 23, 23}},
                                     {"osc-edr.ports", {4, 3, 4}},
                                     {"hdr-split-padded-names.ports", {5, 2, 2}}}) {
    const Topology topology = topology_of(read_file(folder / name));
    const std::size_t switches =
        std::ranges::count(topology.nodes(), NodeKind::kSwitch, &Node::kind);
    EXPECT_THAT(expected, ElementsAre(switches, topology.nodes().size() - switches,
                                      topology.port_count() / 2))
        << name;
  }
}

}  // namespace
}  // namespace weft::formats
