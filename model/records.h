#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "model/counters.h"
#include "model/job.h"
#include "model/node_report.h"
#include "model/routes.h"
#include "model/topology.h"

// Everything that a collector can tell the server. Each record makes sense on its own.

namespace weft {

/// A fabric's name appears in URLs and metric labels.
inline constexpr std::string_view kFabricNameRule =
    "1 to 64 letters, digits, dots, dashes and underscores, the first a letter or digit";

constexpr bool is_fabric_name(std::string_view name) {
  constexpr std::string_view kAllowed =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
  return !name.empty() && name.size() <= 64 && name.find_first_of("._-") != 0 &&
         name.find_first_not_of(kAllowed) == std::string_view::npos;
}

/// The whole subnet, as discovered. Sending an unchanged one again stores nothing.
struct TopologyRecord {
  std::string fabric;
  Time at;
  std::shared_ptr<const Topology> topology;
};

/// Some or all of the forwarding tables. Each replaces its switch's earlier one.
struct RoutesRecord {
  std::string fabric;
  Time at;
  std::vector<SharedTable> tables;
};

/// One pass over the ports.
struct Sweep {
  std::string fabric;
  Time started;
  std::chrono::microseconds duration{};
  std::uint32_t failed = 0;         ///< Ports that were due and gave no reading.
  std::vector<PortSample> samples;  ///< Of the ports that answered.

  bool operator==(const Sweep&) const = default;
};

using Record = std::variant<TopologyRecord, RoutesRecord, Sweep, JobEvent, NodeReport>;

/// Records that are delivered and committed together. The server commits each pair of sender and
/// sequence once, in whatever order and however often it arrives.
struct Batch {
  std::string sender;  ///< Unique to one run of one program.
  std::uint64_t sequence = 0;
  std::vector<Record> records;
};

}  // namespace weft
