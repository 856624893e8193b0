#pragma once

#include "collectors/segment/layout.h"

// What the GPU agents keep in a segment: see docs/formats/gpu-activity.md. As in layout.h, nothing
// may move or change its meaning. A record is found by its key, so keys have no padding.

namespace weft::segment::gpu {

/// "WEFTGPU" in little-endian. A weft-node that knows no GPUs refuses it.
inline constexpr std::uint64_t kMagic = 0x5550'4754'4645'57;

/// In Identity::library.
inline constexpr const char* kNcclAgent = "nccl";
inline constexpr const char* kCuptiAgent = "cupti";

inline constexpr std::size_t kCells = 64;

struct DeviceRecord {
  static constexpr Kind kKind{64};
  RecordHead head;
  struct Key {
    std::int64_t ordinal;  ///< CUDA's number, which holds only in this process.
  } key;
  std::int32_t number;                ///< The agent's guess at the host's number for it.
  std::array<std::uint8_t, 16> uuid;  ///< All 0 if unknown.
};

struct SiteRecord {
  static constexpr Kind kKind{65};
  RecordHead head;
  struct Key {
    std::uint64_t stack;  ///< A hash of the return addresses.
  } key;
  std::uint32_t line;
  Text<252> file;
  Text<192> function;
  Text<512> callers;  ///< A line each.
};

/// A communicator's id folded into fewer bits, which is all that NCCL's proxy thread can know of
/// it.
inline constexpr unsigned kTagBits = 40;
constexpr std::uint64_t tag_of(std::uint64_t id) {
  return (id ^ id >> kTagBits) & ((std::uint64_t{1} << kTagBits) - 1);
}

struct CommunicatorRecord {
  static constexpr Kind kKind{66};
  RecordHead head;
  struct Key {
    std::uint64_t id;
    std::uint64_t rank;
  } key;
  std::uint32_t size;
  std::uint32_t hosts;
  Offset device;               ///< 0 if unknown.
  std::uint32_t uses_sockets;  ///< 1 if the environment leaves NCCL no other network.
  Text<64> name;
};

/// The same values as Stage in model/gpu/activity.h.
enum class Stage : std::uint8_t { kScheduled, kCalled, kSampled };

struct CallsRecord {
  static constexpr Kind kKind{67};
  RecordHead head;
  struct Key {
    Offset communicator;
    Offset site;  ///< 0 unless the stage is kSampled.
    std::uint32_t partner;
    Stage stage;
    std::uint8_t sizes;  ///< The width in bits of one call's whole buffer.
    std::uint16_t channels;
    Text<16> operation;
    Text<16> algorithm;
    Text<8> protocol;
  } key;
  Tally tally;
  Tally timings;  ///< How many channels were timed, and for `bytes` their nanoseconds.
};

struct NetworkRecord {
  static constexpr Kind kKind{68};
  RecordHead head;
  struct Key {
    std::uint64_t communicator_tag;
    std::uint32_t rank;  ///< Perhaps of another process on this host, for which this one sends.
    std::uint32_t peer;
  } key;
  Tally tally;
};

struct ObjectRecord {
  static constexpr Kind kKind{69};
  RecordHead head;
  struct Key {
    std::uint64_t size;
    Offset device;  ///< 0 for managed memory.
    Offset site;
  } key;
};

struct TransfersRecord {
  static constexpr Kind kKind{70};
  RecordHead head;
  struct Key {
    Offset from;  ///< A device, or 0 for the host's memory.
    Offset to;
    Offset site;  ///< This and the object are 0 if unknown.
    Offset object;
    std::uint64_t migrated;  ///< 1 for unified memory, 0 for a copy.
  } key;
  Tally tally;
  std::array<std::uint64_t, kCells> cells;  ///< Live.
};

static_assert(sizeof(DeviceRecord) == 40 && sizeof(SiteRecord) == 976 &&
              sizeof(CommunicatorRecord) == 104 && sizeof(CallsRecord) == 96 &&
              sizeof(NetworkRecord) == 40 && sizeof(ObjectRecord) == 24 &&
              sizeof(TransfersRecord) == 560);

}  // namespace weft::segment::gpu
