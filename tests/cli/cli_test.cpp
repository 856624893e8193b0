#include <fmt/core.h>
#include <gmock/gmock.h>

#include "cli/check.h"
#include "cli/command.h"
#include "cli/differences.h"
#include "cli/export.h"
#include "cli/hostlist.h"
#include "cli/lookup.h"
#include "cli/terminal.h"
#include "cli/times.h"
#include "model/hostlist.h"

namespace weft::cli {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAreArray;

constexpr LinkRate kEdr{4, LinkSpeed::kEdr};

void add_switch(Inventory& inventory, std::uint64_t guid, const std::string& name, int tier) {
  inventory.devices[{guid}] = {.kind = "switch", .name = name, .tier = tier};
}

void add_host(Inventory& inventory, std::uint64_t guid, const std::string& host, PortId at) {
  const std::string name = fmt::format("{} mlx5_{}", host, inventory.rails[host].size());
  inventory.devices[{guid}] = {.kind = "adapter", .name = name, .host = host};
  inventory.rails[host].push_back({{guid}, 1});
  inventory.links.push_back({{{guid}, 1}, at, kEdr});
}

/// Links 0 to 3 are the hosts', and 4 and 5 the uplinks.
Inventory tree() {
  Inventory made{.fabric = "lab"};
  add_switch(made, 0x10, "MF0;left:MQM8700/U1", 1);
  add_switch(made, 0x20, "right", 1);
  add_switch(made, 0x30, "spine", 2);
  add_host(made, 0xa0, "n1", {{0x10}, 1});
  add_host(made, 0xb0, "n2", {{0x10}, 2});
  add_host(made, 0xc0, "n3", {{0x20}, 1});
  add_host(made, 0xd0, "n3", {{0x10}, 3});
  made.links.push_back({{{0x10}, 8}, {{0x30}, 1}, kEdr});
  made.links.push_back({{{0x20}, 8}, {{0x30}, 2}, kEdr});
  return made;
}

std::vector<std::string> changes(const Inventory& before, const Inventory& after) {
  std::vector<std::string> lines;
  for (const Difference& one : find_differences(before, after)) {
    lines.push_back(fmt::format("{} {}: {} > {}", one.kind, one.name, one.before, one.after));
  }
  return lines;
}

TEST(Hostlist, CompressesSoThatExpandingGivesTheNamesBack) {
  const std::vector<std::string> names{"n10",
                                       "n9",
                                       "n8",
                                       "n",
                                       "n007",
                                       "n008",
                                       "r1n099",
                                       "r1n100",
                                       "r2n1",
                                       "12",
                                       "id12345678901234567890123"};
  EXPECT_EQ(compress_hostlist(names),
            "12,id12345678901234567890123,n,n[8-10,007-008],r1n[099-100],r2n1");
  EXPECT_THAT(expand_hostlist(compress_hostlist(names)), UnorderedElementsAreArray(names));
}

TEST(Terminal, EscapesControlsAndAlignsByColumnsOnScreen) {
  EXPECT_EQ(printable("a\x1b[2J\n\xc2\x9b\xe2\x80\xa8\xff é"),
            "a\\u001b[2J\\u000a\\u009b\\u2028\uFFFD é");
  Table table{{"NAME", "N"}};
  table.add({"é", "1"});
  table.add({"節點一", ""});
  EXPECT_EQ(table.to_string(), "NAME    N\né       1\n節點一\n");
}

TEST(Times, ReadsWhatPeopleTypeAndWhatItPrints) {
  constexpr double kNow = 1'800'000'000;
  EXPECT_EQ(parse_moment("2h", kNow), kNow - 7200);
  EXPECT_EQ(parse_moment("1700000000", kNow), 1'700'000'000);
  EXPECT_EQ(parse_moment("1970-01-01T01:01:00+01:00", kNow), 60);
  EXPECT_EQ(parse_moment(local_time(kNow), 0), kNow);
  EXPECT_EQ(local_time(*parse_moment("2026-07-31", 0)), "2026-07-31 00:00:00");
  EXPECT_EQ(local_time(*parse_moment("2026-01-31 08:15", 0)), "2026-01-31 08:15:00");
  for (const char* text : {"", "last week", "2026-02-30", "-2h"})
    EXPECT_FALSE(parse_moment(text, kNow));
}

TEST(Lookup, FindsNodesByHostNameOrGuid) {
  const auto find = [](const char* text) { return find_place(tree(), text, Rails::kFirst); };
  EXPECT_EQ(find("N1.example.org"), Place{{0xa0}});
  EXPECT_EQ(find("n3"), Place{{0xc0}});
  EXPECT_EQ(find("n3 mlx5_1:1"), (Place{{0xd0}, 1}));
  EXPECT_EQ(find("MF0;left:MQM8700/U1"), Place{{0x10}});
  EXPECT_EQ(find("MF0;left:MQM8700/U1/8"), (Place{{0x10}, 8}));
  EXPECT_EQ(find("Left/8"), (Place{{0x10}, 8}));
  EXPECT_EQ(find("0x30:2"), (Place{{0x30}, 2}));
}

TEST(Lookup, SaysWhatIsNearOrWhatElseFits) {
  const auto refuses = [](const char* text, const char* message) {
    EXPECT_THAT([&] { find_place(tree(), text, Rails::kAmbiguous); },
                testing::ThrowsMessage<std::runtime_error>(HasSubstr(message)));
  };
  refuses("spime/3", "'spime' is up on lab; the nearest: spine");
  refuses("n3", "fits 2 nodes: n3 mlx5_0, n3 mlx5_1");
  refuses("30", "no node or host called '30'");
  refuses("right/256", "called 'right/256'");
}

TEST(Differences, SwappedCablesAreTwoMovesOfHosts) {
  Inventory after = tree();
  EXPECT_THAT(changes(tree(), after), ElementsAre());
  std::swap(after.links[0].b, after.links[2].b);
  after.links[5].rate.lanes = 1;
  after.links[4].rate = {};
  EXPECT_THAT(changes(tree(), after),
              ElementsAre("link_moved n1 mlx5_0/1: MF0;left:MQM8700/U1/1 > right/1",
                          "link_moved n3 mlx5_0/1: right/1 > MF0;left:MQM8700/U1/1",
                          "rate_changed right/8: 4x EDR > 1x EDR"));
}

TEST(Differences, AReplacedSwitchIsOneChange) {
  Inventory after = tree();
  after.devices.erase({0x20});
  add_switch(after, 0x21, "Quantum", 1);
  after.links[2].b.guid = after.links[5].a.guid = {0x21};
  EXPECT_THAT(changes(tree(), after),
              ElementsAre("node_replaced right: switch 0x0000000000000020 > "
                          "switch 0x0000000000000021, Quantum"));
}

TEST(Differences, ANodeComesAndGoesWithItsLinks) {
  Inventory larger = tree();
  add_host(larger, 0xe0, "n4", {{0x20}, 2});
  EXPECT_THAT(changes(tree(), larger),
              ElementsAre("node_added n4 mlx5_0:  > adapter 0x00000000000000e0",
                          "link_added n4 mlx5_0/1:  > right/2"));
  EXPECT_THAT(changes(larger, tree()),
              ElementsAre("node_removed n4 mlx5_0: adapter 0x00000000000000e0 > ",
                          "link_removed n4 mlx5_0/1: right/2 > "));
}

TEST(SlurmTopology, GivesASpinesOwnHostsALeaf) {
  Inventory inventory = tree();
  add_host(inventory, 0xe0, "store.example.org", {{0x30}, 9});
  add_host(inventory, 0xf0, "x\nSwitchName=y", {{0x20}, 9});
  EXPECT_EQ(to_slurm_topology(inventory),
            "# The fabric lab, for TopologyPlugin=topology/tree.\n"
            "# Left out, for its name or for want of a switch: x\\u000aSwitchName=y.\n"
            "SwitchName=left Nodes=n[1-2]\n"
            "SwitchName=right Nodes=n3\n"
            "# spine.\nSwitchName=spine-hosts Nodes=store\n"
            "SwitchName=spine Switches=left,right,spine-hosts\n");
}

TEST(SlurmTopology, JoinsLeavesThatHaveNoSpine) {
  Inventory inventory = tree();
  inventory.links.pop_back();
  inventory.links.back().b = {{0x20}, 8};
  EXPECT_THAT(to_slurm_topology(inventory),
              testing::EndsWith("SwitchName=root Switches=left,right\n"));
}

Json reply(int rails, const char* severity, bool stale = false) {
  std::vector<Json> incidents;
  if (severity != nullptr)
    incidents.push_back(Json::object({{"severity", severity}, {"message", "m"}}));
  return Json::object({{"fabric", Json::object({{"name", "lab"}, {"stale", stale}})},
                       {"rails", rails},
                       {"incidents", incidents}});
}

TEST(Check, CondemnsAHostOnlyOnFreshData) {
  const Json sound = reply(1, nullptr);
  const Json absent = reply(0, nullptr);
  EXPECT_EQ(judge_host({sound, absent, reply(1, "info")}).status, kFine);
  EXPECT_EQ(judge_host({sound, reply(0, nullptr, true)}).status, kFine);
  EXPECT_EQ(judge_host({sound, reply(1, "warning")}).status, kNotFine);
  EXPECT_EQ(judge_host({sound, reply(0, "info")}).status, kNotFine);
  EXPECT_EQ(judge_host({absent, absent}).status, kNotFine);
  EXPECT_EQ(judge_host({reply(1, nullptr, true), reply(1, "critical")}).status, kNotFine);
  EXPECT_EQ(judge_host({sound, reply(1, "critical", true)}).status, kCannotTell);
  EXPECT_EQ(judge_host({absent, reply(0, nullptr, true)}).status, kCannotTell);
  EXPECT_EQ(judge_host({}).status, kCannotTell);
}

}  // namespace
}  // namespace weft::cli
