#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/node_report.h"

// The one form in which every source tells of GPU traffic. Each row is a key and its totals, so two
// reports add up by key. All of it is sent and stored: add to the ends of rows and enumerations
// only.

namespace weft::gpu {

enum class Source : std::uint8_t {
  kNcclPlugin,
  kCupti,
  kNvml,
  kSnoopie,
  kNsight,
  kKineto,
  kNcclLog,
  kNcclTests,
  kTopologyMatrix,
};
std::string_view to_string(Source source);
constexpr bool is_imported(Source source) { return source > Source::kNvml; }

enum class Mechanism : std::uint8_t {
  kNccl,     ///< The payload of collectives and sends.
  kNetwork,  ///< What NCCL handed to a network adapter.
  kCopy,
  kUnifiedMemory,
  kRemoteAccess,  ///< Loads and stores inside kernels.
};
std::string_view to_string(Mechanism mechanism);

/// A GPU by its number on the host, as nvidia-smi has it where that is known, or kHostMemory.
using Memory = std::int32_t;
inline constexpr Memory kHostMemory = -1;

/// NCCL's own hash, which is the same on every rank.
using CommunicatorId = std::uint64_t;
inline constexpr CommunicatorId kNoCommunicator = 0;

struct Tally {
  std::uint64_t count = 0;
  std::uint64_t bytes = 0;

  Tally& operator+=(const Tally& more);
  bool operator==(const Tally&) const = default;
};

/// A rank of a communicator.
struct Seat {
  CommunicatorId communicator = kNoCommunicator;
  Rank rank = 0;

  auto operator<=>(const Seat&) const = default;
};

/// A rank's neighbours on one of NCCL's channels.
struct Channel {
  std::optional<Rank> ring_next;
  std::vector<Rank> tree;  ///< Its parent and its children.
  std::vector<Rank> ring;  ///< In its order, which only rank 0 logs. A long one is cut short.

  bool operator==(const Channel&) const = default;
};

/// A seat on this host. A process that only copies has kNoCommunicator, and its pid for a rank.
struct Member {
  Seat key;
  RankState state = RankState::kFinished;
  std::uint32_t pid = 0;
  std::optional<Memory> gpu;
  std::string name;               ///< The communicator's, as are the next three.
  std::uint32_t size = 0;         ///< In ranks.
  std::uint32_t hosts = 0;        ///< 0 if unknown.
  RankGroup world_ranks;          ///< Its ranks as the whole job numbers them; empty if unknown.
  std::vector<Channel> channels;  ///< Only a debug log has these,
  std::uint64_t nvlink_bandwidth = 0;  ///< and the bytes a second that NCCL found to another GPU.

  bool operator==(const Member&) const = default;
};

/// A place in a program. What is unknown is empty or 0.
struct Site {
  std::string file;
  std::uint32_t line = 0;
  std::string function;
  std::string callers;  ///< The nearest first, a line each.

  auto operator<=>(const Site&) const = default;
};

/// One call can be counted at each stage, so stages do not add up.
enum class Stage : std::uint8_t {
  kScheduled,
  kCalled,   ///< NCCL tells of some calls only here, and of a graph's replays only when scheduled.
  kSampled,  ///< With a site, and scaled up by the rate of sampling.
};

/// NCCL calls of one kind by one rank. A call's size is its whole buffer, as nccl-tests gives it.
struct Calls {
  struct Key {
    Seat seat;
    std::string operation;  ///< NCCL's name, like `AllReduce` or `Send`.
    Rank partner = 0;       ///< The root or the peer; 0 where there is neither.
    SizeRange sizes = 0;
    Stage stage = Stage::kScheduled;
    std::string algorithm;  ///< Like `RING`. This and the rest are empty or 0 if unknown.
    std::string protocol;
    std::uint32_t channels = 0;
    Site site;

    auto operator<=>(const Key&) const = default;
  };

  Key key;
  Tally tally;
  std::uint64_t timings = 0;  ///< How many times `nanoseconds` is the sum of.
  std::uint64_t nanoseconds = 0;

  bool operator==(const Calls&) const = default;
};

/// The size of a call whose `count` arguments come to `bytes`, among `ranks`.
std::uint64_t whole_buffer(std::string_view operation, std::uint64_t bytes, std::uint32_t ranks);
bool has_partner(std::string_view operation);

struct NetworkBytes {
  struct Key {
    Seat seat;
    Rank peer = 0;

    auto operator<=>(const Key&) const = default;
  };

  Key key;
  Tally tally;  ///< Sent.

  bool operator==(const NetworkBytes&) const = default;
};

/// How a rank sends to a peer.
struct Connection {
  struct Key {
    Seat seat;
    std::optional<Rank> peer;  ///< Empty for every peer on another host.
    std::string transport;     ///< Like `P2P/IPC` or `NET/IB/0/GDRDMA`.

    auto operator<=>(const Key&) const = default;
  };

  Key key;
  std::uint32_t channels = 0;

  bool operator==(const Connection&) const = default;
};

/// An allocation, or all those of one size that one site makes. Its size is 0 if there is none.
struct Object {
  std::string name;
  Memory memory = kHostMemory;
  std::uint64_t size = 0;
  Site site;

  auto operator<=>(const Object&) const = default;
};

inline constexpr std::size_t kCells = 64;

/// Copies, migrations or accesses within the host. Bytes flow from `from` to `to`.
struct Transfers {
  struct Key {
    Memory from = kHostMemory;
    Memory to = kHostMemory;
    Mechanism mechanism = Mechanism::kCopy;
    Site site;
    Object object;

    auto operator<=>(const Key&) const = default;
  };

  Key key;
  Tally tally;
  std::vector<std::uint64_t>
      cells;  ///< Bytes in each of kCells equal parts of the object, or empty.

  bool operator==(const Transfers&) const = default;
};

void add_cells(std::vector<std::uint64_t>& total, const std::vector<std::uint64_t>& more);

/// A GPU and the increases of its own counters. One that could not be read is empty.
struct Device {
  Memory key = 0;
  std::string uuid;
  std::string model;
  std::optional<std::uint64_t> nvlink_sent;
  std::optional<std::uint64_t> nvlink_received;
  std::optional<std::uint64_t> nvlink_errors;
  std::optional<std::uint64_t> pcie_sent;
  std::optional<std::uint64_t> pcie_received;
  std::optional<std::uint64_t> pcie_errors;
  bool shared = false;  ///< Another job used it too, and the counters cannot tell them apart.
  bool pcie_estimated = false;  ///< Its bytes are from samples of the rate.

  bool operator==(const Device&) const = default;
};

struct Link {
  struct Key {
    std::string a;  ///< `gpu0`, an adapter such as `mlx5_0`, or `nvswitch`.
    std::string b;

    auto operator<=>(const Key&) const = default;
  };

  Key key;
  std::string path;  ///< As nvidia-smi spells it: `NV2`, `PIX`, `SYS`.

  bool operator==(const Link&) const = default;
};

/// A run of nccl-tests.
struct Benchmark {
  struct Point {
    std::uint64_t size = 0;
    std::uint64_t nanoseconds = 0;
    std::uint64_t bus_bandwidth = 0;  ///< In bytes a second.

    bool operator==(const Point&) const = default;
  };

  std::string operation;
  std::uint32_t ranks = 0;
  std::optional<std::uint64_t> mean_bus_bandwidth;
  std::vector<Point> points;  ///< Out of place.

  bool operator==(const Benchmark&) const = default;
};

struct Activity {
  Source source = Source::kNcclPlugin;
  std::string file;           ///< An import's name,
  std::string digest;         ///< and what tells its contents from any other's.
  std::string place;          ///< What to call the host, where a file of a job on many names none.
  std::uint64_t dropped = 0;  ///< How often something was left out for want of room.
  std::vector<Member> members;
  std::vector<Calls> calls;
  std::vector<NetworkBytes> network;
  std::vector<Connection> connections;
  std::vector<Transfers> transfers;
  std::vector<Device> devices;
  std::vector<Link> links;
  std::vector<Benchmark> benchmarks;

  bool operator==(const Activity&) const = default;
};

/// No list is longer, once it has been consolidated.
inline constexpr std::size_t kMostRows = 1 << 18;

/// Sorts each list, and makes one row of those that have the same key.
void consolidate(Activity& activity);
/// Adds `more` to a running total. Reports may come in any order.
void accumulate(Activity& total, const Activity& more);

}  // namespace weft::gpu
