#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "model/counters.h"
#include "model/gpu_report.h"
#include "model/job.h"
#include "model/node_report.h"
#include "model/routes.h"
#include "model/topology.h"
#include "model/usage.h"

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

/// The master subnet manager, by the port that it runs on.
struct SubnetManager {
  Guid port_guid;
  Lid lid = 0;

  bool operator==(const SubnetManager&) const = default;
};

/// The whole subnet, as discovered. Sending an unchanged one again stores nothing.
struct TopologyRecord {
  std::string fabric;
  Time at;
  std::shared_ptr<const Topology> topology;
  std::optional<SubnetManager> manager;  ///< Empty if none answered.
  bool imported = false;                 ///< Read from a file, so no sweeps are to be expected.
};

/// A table that was read and found as it has been since some time. Records overtake one another, so
/// a server whose copy is older than that has an earlier table, and must not take this for it.
struct UnchangedTable {
  Guid switch_guid;
  Time since;

  bool operator==(const UnchangedTable&) const = default;
};

/// Some or all of the forwarding tables. Each replaces its switch's earlier one.
struct RoutesRecord {
  std::string fabric;
  Time at;  ///< When they were read, which is the age that users see.
  std::vector<SharedTable> tables;
  std::vector<UnchangedTable> unchanged;
};

/// What became of a collector's requests, since it started. It is shown live and not stored.
struct RequestCounts {
  std::uint64_t sent = 0;
  std::uint64_t timeouts = 0;
  std::uint64_t send_errors = 0;
  std::uint64_t busy = 0;
  std::uint64_t redirects = 0;
  std::uint64_t late = 0;       ///< Replies to attempts that had been given up.
  std::uint64_t duplicate = 0;  ///< Replies to attempts that had been answered.
  std::uint64_t stray = 0;      ///< Replies to nothing that was asked lately.
  std::uint64_t malformed = 0;

  bool operator==(const RequestCounts&) const = default;
};

/// Their names, in the order in which they are sent: add to the end only.
inline constexpr std::array<std::pair<std::string_view, std::uint64_t RequestCounts::*>, 9>
    kRequestCounts{{{"sent", &RequestCounts::sent},
                    {"timeouts", &RequestCounts::timeouts},
                    {"send_errors", &RequestCounts::send_errors},
                    {"busy", &RequestCounts::busy},
                    {"redirects", &RequestCounts::redirects},
                    {"late", &RequestCounts::late},
                    {"duplicate", &RequestCounts::duplicate},
                    {"stray", &RequestCounts::stray},
                    {"malformed", &RequestCounts::malformed}}};

/// One pass over the ports.
struct Sweep {
  std::string fabric;
  Time started;
  std::chrono::microseconds duration{};
  std::uint32_t failed = 0;         ///< Ports that were due and gave no reading.
  std::vector<PortSample> samples;  ///< Of the ports that answered.
  Milliseconds interval{};          ///< How often the collector means to sweep; 0 if unknown.
  RequestCounts requests;

  bool operator==(const Sweep&) const = default;
};

using Record = std::variant<TopologyRecord, RoutesRecord, Sweep, JobEvent, NodeReport, JobRoster,
                            UsageReport, HostAdapters, GpuReport>;

/// Records that are delivered and committed together. The server commits each pair of sender and
/// sequence once, in whatever order and however often it arrives.
struct Batch {
  std::string sender;  ///< Unique to one run of one program.
  std::uint64_t sequence = 0;
  std::vector<Record> records;
};

}  // namespace weft
