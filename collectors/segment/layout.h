#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// The memory that a rank writes and weft-node reads; docs/formats/segment.md describes it. Agents
// outlive upgrades of weft-node, so nothing here may move or change its meaning: add kinds of
// record, or fields at the ends.

namespace weft::segment {

inline constexpr std::uint64_t kMagic = 0x4745'5354'4645'57;  ///< "WEFTSEG" in little-endian.
inline constexpr std::uint32_t kVersion = 1;
inline constexpr std::uint32_t kLargestSegment = 16 << 20;
inline constexpr std::uint32_t kAlignment = 8;
inline constexpr const char* kDefaultSocket = "/run/weft/node.sock";

/// The one byte that goes with the segment's descriptor, and the one that answers it.
enum class Signal : char {
  kNew = 'N',
  kResumed = 'R',  ///< An earlier weft-node has reported part of these totals.
  kTaken = 'T',
};

/// Padded with NULs, and not terminated if it is full.
template <std::size_t kSize>
using Text = std::array<char, kSize>;

/// In bytes from the start of the segment. No record is at 0.
using Offset = std::uint32_t;

/// Fields marked "live" change while they are read: use these on them. The rest are written once.
template <typename T>
T load(const T& field) {
  T value;
  __atomic_load(&field, &value, __ATOMIC_ACQUIRE);
  return value;
}

template <typename T>
void store(T& field, T value) {
  __atomic_store(&field, &value, __ATOMIC_RELEASE);
}

struct Identity {
  std::int64_t started_unix_ms;
  std::uint32_t rank;
  std::uint32_t world_size;
  std::uint32_t attempt;
  std::uint32_t reserved;
  Text<64> cluster;
  Text<128> job;
  Text<128> step;
  Text<64> program;
  Text<64> library;
};

struct Header {
  std::uint64_t magic;
  std::uint32_t version;
  Offset first_record;
  Offset end;              ///< Live. The records before it are complete.
  std::uint32_t finished;  ///< Live. 1 once the rank has reached MPI_Finalize.
  std::uint64_t dropped;   ///< Live. How often there was no room for a record.
  Identity identity;
};

enum class Kind : std::uint32_t { kCall = 1, kPeer, kGroup, kCollective, kVariable };

struct RecordHead {
  Kind kind;
  std::uint32_t size;  ///< With this head; a multiple of kAlignment.
};

/// Live, and never decreasing.
struct Tally {
  std::uint64_t count;
  std::uint64_t bytes;
};

struct CallRecord {
  static constexpr Kind kKind = Kind::kCall;
  RecordHead head;
  Tally tally;
  std::uint64_t nanoseconds;  ///< Live.
  Text<32> function;
};

enum class Traffic : std::uint8_t { kPointToPoint, kCollective, kRma };
enum class Basis : std::uint8_t { kMeasured, kModelled };

struct PeerRecord {
  static constexpr Kind kKind = Kind::kPeer;
  RecordHead head;
  Tally tally;
  std::uint32_t peer;
  Traffic traffic;
  Basis basis;
};

/// The world ranks first, first + stride, ...
struct Run {
  std::uint32_t first;
  std::uint32_t count;
  std::int32_t stride;

  bool operator==(const Run&) const = default;
};

/// Its runs follow it directly.
struct GroupRecord {
  static constexpr Kind kKind = Kind::kGroup;
  RecordHead head;
  std::uint32_t runs;
};

/// The same values, and the same meaning of bytes, as Collective in model/node_report.h.
enum class Operation : std::uint8_t {
  kBarrier,
  kBroadcast,
  kReduce,
  kAllreduce,
  kGather,
  kScatter,
  kAllgather,
  kAlltoall,
  kReduceScatter,
  kScan,
};

struct CollectiveRecord {
  static constexpr Kind kKind = Kind::kCollective;
  RecordHead head;
  Tally tally;
  Offset group;        ///< Of an earlier GroupRecord.
  std::uint32_t root;  ///< A position in the group.
  Operation operation;
};

struct VariableRecord {
  static constexpr Kind kKind = Kind::kVariable;
  RecordHead head;
  double value;  ///< Live.
  double peak;   ///< Live.
  Text<104> name;
};

static_assert(sizeof(Header) == 504 && sizeof(CallRecord) == 64 && sizeof(PeerRecord) == 32 &&
              sizeof(GroupRecord) == 12 && sizeof(Run) == 12 && sizeof(CollectiveRecord) == 40 &&
              sizeof(VariableRecord) == 128);

}  // namespace weft::segment
