#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <set>
#include <vector>

#include "model/counters.h"
#include "model/topology.h"

namespace weft::sim {

/// Time since the simulation began.
using Elapsed = std::chrono::nanoseconds;

/// A node, and the port by which a packet comes in.
struct Arrival {
  NodeIndex node = 0;
  PortNumber port = 0;

  bool operator==(const Arrival&) const = default;
};

inline constexpr std::uint16_t kDefaultPartition = 0xffff;

/// Kinds of request that a fault applies to.
struct Classes {
  bool smp = false;
  bool performance = false;
};

/// Where a device wants its performance requests sent.
struct Redirect {
  NodeIndex via = 0;
  std::uint32_t queue_pair = 0;
  std::uint32_t queue_key = 0;
};

struct ManagementKey {
  std::uint64_t value = 0;  ///< 0 leaves the device open.
  bool per_guid = false;
  std::uint8_t protection = 0;

  std::uint64_t of(Guid port) const {
    return per_guid ? ((value ^ port.value) * 0x9e37'79b9'7f4a'7c15) << 1 | 1 : value;
  }
};

struct DeviceConditions {
  Classes silent;
  bool lacks_additional_counters = false;
  bool lacks_extended_counters = false;
  bool lacks_samples_control = false;
  bool lacks_wait = false;
  std::optional<std::uint8_t> service_level;
  std::optional<Redirect> redirect;
  Elapsed smp_slowness{};
  Elapsed performance_slowness{};
  ManagementKey key;
};

enum class Mishap : std::uint8_t { kLost, kLate, kDuplicate, kStray, kMalformed, kBusy, kNone };

inline constexpr std::array<std::string_view, 6> kMishapNames{"lost",  "late",      "duplicate",
                                                              "stray", "malformed", "busy"};

struct ReplyFault {
  Mishap mishap = Mishap::kLost;
  double rate = 0;
  Elapsed delay{};  ///< Of a late reply after the timeout, or of a duplicate after the first.
  Classes classes;
  std::vector<bool> devices;  ///< By NodeIndex.
  std::mt19937_64 random;
};

/// An uplink that gets a part of the destinations on top of its share.
struct Favourite {
  PortNumber port = 0;
  double part = 0;

  bool operator==(const Favourite&) const = default;
};

using Favourites = std::map<NodeIndex, Favourite>;
using ErrorRates = std::map<std::pair<PortIndex, Counter>, double>;  ///< Counts a second.

/// What all the faults in force add up to. It is made anew whenever one begins or ends, so faults
/// may overlap and end in any order.
struct Conditions {
  std::vector<DeviceConditions> devices;  ///< By NodeIndex.
  std::set<NodeIndex> powered_off;
  std::set<PortIndex> down;             ///< Either end stands for the link.
  std::map<PortIndex, LinkRate> rates;  ///< Under both ends.
  /// The part of its rate at which a port's far end takes what it sends.
  std::map<PortIndex, double> drains;
  double bursts = 0;  ///< How long ports wait for no lasting cause, for each second of sending.
  ErrorRates errors;
  /// Forwarding entries that differ from what the subnet manager believes it has written.
  std::map<std::pair<NodeIndex, Lid>, PortNumber> entries;
  Favourites favourites;
  std::vector<std::shared_ptr<ReplyFault>> replies;
  /// The device whose performance agent is behind a node's queue pair.
  std::map<std::pair<NodeIndex, std::uint32_t>, NodeIndex> redirected;
  std::uint16_t partition = kDefaultPartition;
  std::optional<Arrival> manager;
};

}  // namespace weft::sim
