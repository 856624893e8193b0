#include "cli/hostlist.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "cli/terminal.h"

namespace weft::cli {
namespace {

/// The digits at the end of a name. Shorter ones come first, so each padding stays together.
struct Suffix {
  std::size_t width = 0;
  unsigned long number = 0;

  auto operator<=>(const Suffix&) const = default;
  std::string digits() const { return fmt::format("{:0{}}", number, width); }
};

std::string ranges(const std::set<Suffix>& suffixes) {
  std::string text;
  for (auto next = suffixes.begin(); next != suffixes.end();) {
    const Suffix first = *next;
    Suffix last = *next++;
    while (next != suffixes.end() &&
           next->digits() == Suffix{first.width, last.number + 1}.digits()) {
      last = *next++;
    }
    text += (text.empty() ? "" : ",") + first.digits() + (last == first ? "" : "-" + last.digits());
  }
  return text;
}

}  // namespace

std::string compress_hostlist(const std::vector<std::string>& names) {
  constexpr std::size_t kMostDigits = 9;
  std::map<std::pair<std::string, bool>, std::set<Suffix>> by_prefix;
  for (const std::string& name : names) {
    const std::size_t start = name.find_last_not_of("0123456789") + 1;
    const std::size_t width = name.size() - start;
    if (width == 0 || width > kMostDigits) {
      by_prefix.try_emplace({name, false});
    } else {
      by_prefix[{name.substr(0, start), true}].insert({width, std::stoul(name.substr(start))});
    }
  }
  std::string list;
  for (const auto& [prefix, suffixes] : by_prefix) {
    list += (list.empty() ? "" : ",") + prefix.first;
    list += suffixes.size() > 1 ? "[" + ranges(suffixes) + "]" : ranges(suffixes);
  }
  return list;
}

std::string brief_hostlist(const std::vector<std::string>& names) {
  constexpr std::size_t kWidest = 40;
  if (names.empty()) return "-";
  const std::string list = compress_hostlist(names);
  return list.size() <= kWidest ? list : listed(names, 2);
}

}  // namespace weft::cli
