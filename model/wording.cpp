#include "model/wording.h"

#include <fmt/format.h>

#include <array>
#include <span>

namespace weft {
namespace {

std::string rounded(double value, std::string_view unit) {
  return fmt::format("{:.{}f} {}", value, value < 9.95 ? 1 : 0, unit);
}

}  // namespace

std::string percent(double fraction) {
  return fraction < 0.005 ? "under 1%" : fmt::format("{:.0f}%", 100 * fraction);
}

std::string span_of(Seconds time) {
  const double seconds = time.count();
  if (seconds < 120) return rounded(seconds, "s");
  return seconds < 7200 ? rounded(seconds / 60, "min") : rounded(seconds / 3600, "h");
}

std::string amount_of(double bytes) {
  if (bytes < 999.5) return fmt::format("{:.0f} B", bytes);
  constexpr std::array kUnits{"kB", "MB", "GB", "TB", "PB"};
  std::size_t unit = 0;
  for (bytes /= 1000; bytes >= 999.5 && unit + 1 < kUnits.size(); bytes /= 1000) ++unit;
  return rounded(bytes, kUnits[unit]);
}

std::string listed(const std::vector<std::string>& items) {
  constexpr std::size_t kMostNamed = 3;
  if (items.size() < 2) return items.empty() ? "" : items.front();
  const std::size_t first = std::min(kMostNamed, items.size() - 1);
  const std::size_t rest = items.size() - first;
  return fmt::format("{} and {}", fmt::join(std::span{items}.first(first), ", "),
                     rest == 1 ? items.back() : fmt::format("{} more", rest));
}

}  // namespace weft
