#include "cli/gpu_shades.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "cli/history.h"
#include "cli/terminal.h"

namespace weft::cli {
namespace {

constexpr std::string_view kShades = ".:-=+*#%@";
constexpr std::size_t kMostWithNumbers = 10;
constexpr std::size_t kMostWithShades = 80;

char shade_of(double value, double highest, bool logarithmic) {
  if (value <= 0) return ' ';
  const double part = logarithmic ? std::log1p(value) / std::log1p(highest) : value / highest;
  return kShades[static_cast<std::size_t>(part * (kShades.size() - 1))];
}

}  // namespace

void print_matrix(const Json& picture, MatrixStyle style) {
  std::vector<std::string> names;
  for (const Json& end : picture["ends"].items()) names.push_back(end["name"].text());
  if (names.empty()) return;
  print_line();
  if (names.size() > kMostWithShades) {
    return print_line(
        fmt::format("{} ends are too many for a matrix; try --by host or --host.", names.size()));
  }

  std::map<std::pair<std::string, std::string>, double> sums;
  double highest = 0;
  for (const Json& edge : picture["edges"].items()) {
    double& sum = sums[{edge["from"].text(), edge["to"].text()}];
    sum += edge[style.counts ? "count" : "bytes"].number();
    highest = std::max(highest, sum);
  }
  const auto number = [&](double value) {
    return style.counts ? fmt::format("{:.0f}", value) : with_prefix(value, "B");
  };

  const bool has_numbers = names.size() <= kMostWithNumbers;
  std::vector<std::string> headings{"FROM \\ TO"};
  if (has_numbers) {
    headings.insert(headings.end(), names.begin(), names.end());
  } else {
    headings.emplace_back("THE SAME, IN ORDER");
  }
  Table table{headings};
  for (const std::string& from : names) {
    std::vector<std::string> cells{from};
    std::string shades;
    for (const std::string& to : names) {
      const double sum = sums[{from, to}];
      shades += shade_of(sum, highest, style.logarithmic);
      if (has_numbers)
        cells.push_back(sum == 0 ? "" : fmt::format("{} {}", shades.back(), number(sum)));
    }
    if (!has_numbers) cells.push_back('|' + shades + '|');
    table.add(cells);
  }
  print_line(fmt::format("{}, shaded {} up to {} on a {} scale",
                         style.counts ? "Transfers" : "Bytes", kShades, number(highest),
                         style.logarithmic ? "log" : "linear"));
  table.print("  ");
}

std::string heat_map(const Json& cells) {
  double highest = 0;
  for (const Json& cell : cells.items()) highest = std::max(highest, cell.number());
  std::string map;
  for (const Json& cell : cells.items()) map += shade_of(cell.number(), highest, false);
  return map.empty() ? "-" : '|' + map + '|';
}

}  // namespace weft::cli
