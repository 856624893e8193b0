#pragma once

#include <array>
#include <cstdint>

// The parts of nvml.h that Weft uses, so that it builds without the toolkit.

namespace weft::node::nvml {

inline constexpr int kSuccess = 0;
inline constexpr unsigned kMostLinks = 36;
inline constexpr unsigned kAllLinks = ~0U;
inline constexpr int kLinkToSwitch = 2;

using Device = struct OpaqueDevice*;

enum FieldId : unsigned {  // NOLINT(performance-enum-size): NVML fixes the size.
  kFlitErrors = 38,
  kDataErrors = 45,
  kReplays = 52,
  kRecoveries = 59,
  kPcieReplays = 94,
  kNvlinkSentKib = 138,
  kNvlinkReceivedKib = 139,
  kLinkReplays = 161,
  kLinkRecoveries = 162,
  kLinkCrcErrors = 163,
  kPcieSent = 197,
  kPcieReceived = 198,
  kLinkBadPackets = 208,
  kLinkRecoveryEvents = 215,
};

enum ValueType : int {
  kUnsignedInt = 1,
  kUnsignedLong,
  kUnsignedLongLong
};  // NOLINT(performance-enum-size): as above.

struct Field {
  FieldId id;
  unsigned scope;
  std::int64_t timestamp;
  std::int64_t latency;
  ValueType type;
  int status;
  union {
    unsigned narrow;
    std::uint64_t wide;
  };
};

struct PciInfo {
  std::array<char, 16> legacy_address;
  unsigned domain;
  unsigned bus;
  unsigned device;
  unsigned device_id;
  unsigned subsystem_id;
  std::array<char, 32> address;
};

struct ProcessInfo {
  unsigned pid;
  std::uint64_t memory;
  unsigned gpu_instance;
  unsigned compute_instance;
};

static_assert(sizeof(Field) == 40 && sizeof(PciInfo) == 68 && sizeof(ProcessInfo) == 24);

}  // namespace weft::node::nvml
