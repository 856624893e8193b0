#include "tools/sim/statistics.h"

#include <fmt/format.h>

#include <algorithm>

namespace weft::sim {
namespace {

/// Whether the request counts toward each of Statistics::ByKind.
std::array<bool, 3> kinds_of(const Mad& request) {
  return {true, mad::is_smp(request), get(request, mad::kClass) == mad::kPerformanceClass};
}

std::string class_name(std::uint8_t group) {
  if (group == mad::kSubnetClass) return "smp_lid_routed";
  if (group == mad::kDirectedClass) return "smp_directed";
  if (group == mad::kPerformanceClass) return "performance";
  if (group == mad::kAdministrationClass) return "administration";
  return fmt::format("{:#04x}", group);
}

std::string method_name(std::uint8_t method) {
  if (method == mad::kGet) return "get";
  if (method == mad::kSet) return "set";
  if (method == mad::kGetTable) return "get_table";
  return fmt::format("{:#04x}", method);
}

}  // namespace

void Statistics::note_sent(const Mad& request, std::optional<NodeIndex> device, Elapsed moment) {
  ++requests_[{get(request, mad::kClass), get(request, mad::kMethod),
               get(request, mad::kAttribute)}];
  const auto kinds = kinds_of(request);
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    if (!kinds[i]) continue;
    auto& recent = last_second_[i];
    recent.push_back(moment);
    while (recent.front() <= moment - std::chrono::seconds{1}) recent.pop_front();
    peak_rate_[i] = std::max(peak_rate_[i], static_cast<std::uint32_t>(recent.size()));
    peak_[i] = std::max(peak_[i], ++in_flight_[i]);
    if (device) device_peak_[i] = std::max(device_peak_[i], ++devices_[*device][i]);
  }
}

void Statistics::note_finished(const Mad& request, std::optional<NodeIndex> device) {
  const auto kinds = kinds_of(request);
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    if (!kinds[i]) continue;
    --in_flight_[i];
    if (device) --devices_[*device][i];
  }
}

std::string Statistics::to_json() const {
  std::vector<std::string> rows;
  for (const auto& [key, count] : requests_) {
    const auto [group, method, attribute] = key;
    rows.push_back(
        fmt::format(R"(    {{"class": "{}", "method": "{}", "attribute": "{:#06x}", "count": {}}})",
                    class_name(group), method_name(method), attribute, count));
  }
  std::vector<std::string> mishaps(mishaps_.size());
  for (std::size_t i = 0; i < mishaps.size(); ++i) {
    mishaps[i] = fmt::format(R"("{}": {})", kMishapNames[i], mishaps_[i]);
  }
  const auto object = [](const ByKind& peaks) {
    return fmt::format(R"({{"all": {}, "smp": {}, "performance": {}}})", peaks[0], peaks[1],
                       peaks[2]);
  };
  return fmt::format(R"({{
  "requests": [
{}
  ],
  "retries": {},
  "timeouts": {},
  "spoiled_replies": {{{}}},
  "peak_per_second": {},
  "peak_in_flight": {},
  "peak_in_flight_per_device": {}
}}
)",
                     fmt::join(rows, ",\n"), retries_, timeouts_, fmt::join(mishaps, ", "),
                     object(peak_rate_), object(peak_), object(device_peak_));
}

}  // namespace weft::sim
