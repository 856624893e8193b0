#include "cli/hostlist.h"

#include <fmt/core.h>

#include <set>

#include "model/hostlist.h"
#include "tests/properties/draws.h"

namespace weft {
namespace {

TEST(HostlistProperty, ExpandingUndoesCompressing) {
  for_all_seeds([](Draws& draw) {
    const std::array prefixes{"n", "rack1-n", "gpu_", "login"};
    std::vector<std::string> names;
    for (int runs = draw.between(1, 8); runs > 0; --runs) {
      const char* prefix = draw.among(prefixes);
      const int width = draw.between(1, 4);
      // Runs cross the places where a number gains a digit.
      const int first = draw.among(std::array{0, 5, 95, 995}) + draw.between(0, 6);
      for (int number = first + draw.between(0, 8); number >= first; --number)
        names.push_back(fmt::format("{}{:0{}}", prefix, number, width));
      if (draw.one_in(4)) names.emplace_back(prefix);
    }
    const std::string list = cli::compress_hostlist(names);
    const std::vector<std::string> expanded = expand_hostlist(list);
    const std::set<std::string> distinct{names.begin(), names.end()};
    EXPECT_EQ(std::set(expanded.begin(), expanded.end()), distinct) << list;
    EXPECT_EQ(expanded.size(), distinct.size()) << list;
  });
}

TEST(HostlistProperty, AnyTextIsRefusedOrGivesPlainNames) {
  int accepted = 0;
  for_all_seeds([&](Draws& draw) {
    const std::array pieces{"n", "[",  "]",     ",",         "-",
                            "0", "12", "[1-3]", "[08-11,5]", "99999999999999999999"};
    std::string text;
    for (int left = draw.between(1, 6); left > 0; --left) text += draw.among(pieces);
    std::vector<std::string> names;
    try {
      names = expand_hostlist(text);
    } catch (const std::invalid_argument&) {
      return;
    }
    ++accepted;
    EXPECT_LE(names.size(), kMostHostsInList);
    for (const std::string& name : names)
      EXPECT_TRUE(!name.empty() && name.find_first_of("[],") == std::string::npos) << text;
  });
  EXPECT_GT(accepted, 0);
}

}  // namespace
}  // namespace weft
