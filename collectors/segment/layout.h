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
  std::int64_t started_ns;  ///< Live. 0 until MPI_Init returns. Moments are on CLOCK_MONOTONIC.
  std::int64_t seen_ns;     ///< Live. A recent sign of life; once finished, the end.
  Text<64> host;            ///< This and the user are for profiles: weft-node knows better.
  Text<32> user;
};

enum class Kind : std::uint32_t {
  kCall = 1,
  kPeer,
  kGroup,
  kCollective,
  kVariable,
  kSize,
  kThread,
  kControl
};

struct RecordHead {
  Kind kind;
  std::uint32_t size;  ///< With this head; a multiple of kAlignment.
};

/// Live, and never decreasing.
struct Tally {
  std::uint64_t count;
  std::uint64_t bytes;
};

/// A function's totals are these and those of its SizeRecords: each call is entered only once.
struct CallRecord {
  static constexpr Kind kKind = Kind::kCall;
  RecordHead head;
  Tally tally;
  std::uint64_t nanoseconds;  ///< Live.
  Text<32> function;
};

/// A function's payloads whose size takes `range` bits.
struct SizeRecord {
  static constexpr Kind kKind = Kind::kSize;
  RecordHead head;
  Tally tally;
  std::uint64_t nanoseconds;  ///< Live.
  Offset call;                ///< Of an earlier CallRecord.
  std::uint8_t range;
  std::uint8_t late;  ///< 1 if they moved after their call had returned, and so are not calls.
};

/// What one thread is doing, so that a call shows while it lasts and if it never returns.
struct ThreadRecord {
  static constexpr Kind kKind = Kind::kThread;
  RecordHead head;
  std::int64_t since_ns;  ///< Live.
  Offset call;  ///< Live. Of a CallRecord, or 0. It is cleared before the call's time is added.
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
  std::uint8_t fetched;    ///< 1 if the bytes came from the peer.
  std::uint8_t span_bits;  ///< It stands for this power of two of ranks, from `peer` on.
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
  kAllgatherv,
  kReduceScatterBlock,
};

struct CollectiveRecord {
  static constexpr Kind kKind = Kind::kCollective;
  RecordHead head;
  Tally tally;
  Offset group;        ///< Of an earlier GroupRecord.
  std::uint32_t root;  ///< A position in the group.
  Operation operation;
  std::uint8_t non_blocking;
};

struct VariableRecord {
  static constexpr Kind kKind = Kind::kVariable;
  RecordHead head;
  double value;  ///< Live.
  double peak;   ///< Live.
  Text<104> name;
  std::uint8_t cumulative;
};

struct ControlRecord {
  static constexpr Kind kKind = Kind::kControl;
  RecordHead head;
  Text<104> name;
  Text<256> value;
  Text<16> source;
};

static_assert(sizeof(Header) == 616 && sizeof(CallRecord) == 64 && sizeof(SizeRecord) == 40 &&
              sizeof(ThreadRecord) == 24 && sizeof(PeerRecord) == 32 && sizeof(GroupRecord) == 12 &&
              sizeof(Run) == 12 && sizeof(CollectiveRecord) == 40 &&
              sizeof(VariableRecord) == 136 && sizeof(ControlRecord) == 384);

}  // namespace weft::segment
