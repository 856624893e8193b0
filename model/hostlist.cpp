#include "model/hostlist.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <stdexcept>

namespace weft {
namespace {

using Names = std::vector<std::string>;

// With these, neither the memory nor the time that a list takes can dwarf that of its hosts.
constexpr std::size_t kLongestName = 255;
constexpr std::ptrdiff_t kMostRangesInName = 8;

void check_length(std::size_t bytes) {
  if (bytes > kLongestName) {
    throw std::invalid_argument(fmt::format("a name is longer than {} bytes", kLongestName));
  }
}

void check_size(std::uint64_t hosts) {
  if (hosts > kMostHostsInList) {
    throw std::invalid_argument(fmt::format("it names more than {} hosts", kMostHostsInList));
  }
}

std::uint32_t parse_index(std::string_view text) {
  std::uint32_t index = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), index);
  if (error != std::errc{} || end != text.end()) {
    throw std::invalid_argument(fmt::format("'{}' is not a number", text));
  }
  return index;
}

/// Splits at the commas and spaces that stand outside brackets.
std::vector<std::string_view> split_items(std::string_view list) {
  std::vector<std::string_view> items;
  bool in_brackets = false;
  std::size_t start = 0;
  for (std::size_t i = 0; i <= list.size(); ++i) {
    const char c = i < list.size() ? list[i] : ',';
    if (c == '[' || c == ']') {
      if (in_brackets == (c == '[')) throw std::invalid_argument("its brackets do not match");
      in_brackets = !in_brackets;
    } else if (!in_brackets && (c == ',' || c == ' ' || c == '\n')) {
      if (i > start) items.push_back(list.substr(start, i - start));
      start = i + 1;
    }
  }
  if (in_brackets) throw std::invalid_argument("its brackets do not match");
  return items;
}

/// `08-10,15` gives 08, 09, 10 and 15.
Names expand_ranges(std::string_view ranges) {
  Names numbers;
  for (const auto range : split_items(ranges)) {
    const auto dash = range.find('-');
    const auto low = range.substr(0, dash);
    const std::uint64_t first = parse_index(low);
    const auto last = dash == std::string_view::npos ? first : parse_index(range.substr(dash + 1));
    if (last < first) throw std::invalid_argument(fmt::format("'{}' runs backwards", range));
    check_length(low.size());
    check_size(numbers.size() + (last - first + 1));
    for (auto n = first; n <= last; ++n) numbers.push_back(fmt::format("{:0{}}", n, low.size()));
  }
  if (numbers.empty()) throw std::invalid_argument("it has empty brackets");
  return numbers;
}

Names expand_item(std::string_view item) {
  if (std::ranges::count(item, '[') > kMostRangesInName) {
    throw std::invalid_argument(fmt::format("a name has more than {} ranges", kMostRangesInName));
  }
  Names names{""};
  for (auto open = item.find('['); open != std::string_view::npos; open = item.find('[')) {
    const auto close = item.find(']');
    const Names numbers = expand_ranges(item.substr(open + 1, close - open - 1));
    check_size(names.size() * numbers.size());
    Names longer;
    for (const auto& name : names) {
      for (const auto& number : numbers) {
        check_length(name.size() + open + number.size());
        longer.push_back(fmt::format("{}{}{}", name, item.substr(0, open), number));
      }
    }
    names = std::move(longer);
    item.remove_prefix(close + 1);
  }
  for (auto& name : names) {
    check_length(name.size() + item.size());
    name += item;
  }
  return names;
}

}  // namespace

std::vector<std::string> expand_hostlist(std::string_view list) try {
  Names hosts;
  for (const auto item : split_items(list)) {
    const Names names = expand_item(item);
    check_size(hosts.size() + names.size());
    hosts.insert(hosts.end(), names.begin(), names.end());
  }
  return hosts;
} catch (const std::invalid_argument& cause) {
  throw std::invalid_argument(fmt::format("bad hostlist '{:.80}': {}", list, cause.what()));
}

}  // namespace weft
