#include "web/link_load.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

namespace weft::web {
namespace {

constexpr int kWhole = 1000;

std::int16_t thousandths(std::optional<double> fraction) {
  return static_cast<std::int16_t>(fraction ? std::lround(*fraction * kWhole) : -1);
}

/// A large fabric has a quarter of a million values in each snapshot, and they have few spellings.
const std::string& spelling(std::int16_t value) {
  static const auto kSpellings = [] {
    std::array<std::string, kWhole + 2> all{"null"};
    for (int i = 0; i <= kWhole; ++i) all[i + 1] = fmt::to_string(static_cast<double>(i) / kWhole);
    return all;
  }();
  return kSpellings.at(value + 1);
}

}  // namespace

LinkLoad::LinkLoad(const FabricView& view)
    : at_(view.last_sweep ? fmt::to_string(unix_seconds(view.last_sweep->started)) : "null"),
      topology_version_(view.layout->version) {
  directions_.reserve(2 * view.layout->links.size());
  for (const PortIndex end : view.layout->links) {
    for (const PortIndex port : {end, view.topology().peer(end)}) {
      const PortRates& rates = (*view.ports)[port].rates;
      directions_.push_back({thousandths(rates.utilization), thousandths(rates.stall)});
    }
  }
}

std::string LinkLoad::to_fields(const std::vector<Direction>& directions) {
  std::string utilization;
  std::string stall;
  for (const Direction& direction : directions) {
    const char* comma = utilization.empty() ? "" : ",";
    utilization.append(comma).append(spelling(direction.utilization));
    stall.append(comma).append(spelling(direction.stall));
  }
  return fmt::format(R"("utilization":[{}],"stall":[{}])", utilization, stall);
}

std::string LinkLoad::snapshot() const {
  return fmt::format(R"({{"type":"snapshot","at":{},"topology_version":"{}",{}}})", at_,
                     topology_version_, to_fields(directions_));
}

std::optional<std::string> LinkLoad::changes_since(const LinkLoad& earlier) const {
  if (earlier.topology_version_ != topology_version_) return std::nullopt;
  std::vector<std::size_t> skips;
  std::vector<Direction> changed;
  for (std::size_t i = 0, next = 0; i < directions_.size(); ++i) {
    if (directions_[i] == earlier.directions_.at(i)) continue;
    skips.push_back(i - next);
    next = i + 1;
    changed.push_back(directions_[i]);
  }
  return fmt::format(R"({{"type":"changes","at":{},"skips":[{}],{}}})", at_, fmt::join(skips, ","),
                     to_fields(changed));
}

}  // namespace weft::web
