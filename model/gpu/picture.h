#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/gpu/activity.h"

// A job's GPU communication, put together from all its sources. An empty host is an unknown one.

namespace weft::gpu {

/// One source's running total for one host, or one imported file's part.
struct HostActivity {
  std::string host;
  bool simulated = false;
  Activity activity;
};

/// What is left empty selects everything.
struct Selection {
  bool by_host = false;  ///< Each host's memory and GPUs are one end.
  std::string host;      ///< Edges with an end on it, and its devices and links.
  std::optional<Mechanism> mechanism;
  std::optional<CommunicatorId> communicator;
  std::size_t most_edges = 100'000;
};

/// Where bytes leave or arrive.
struct End {
  enum class Kind : std::uint8_t {
    kHost,
    kGpu,
    kRank,  ///< Its GPU is not known.
  };

  std::string host;
  Kind kind = Kind::kHost;
  std::uint32_t number = 0;

  auto operator<=>(const End&) const = default;
};

/// Like `n1/gpu0`, `n1/host` or `rank3`.
std::string to_string(const End& end);

struct Edge {
  struct Key {
    End from;
    End to;
    Mechanism mechanism = Mechanism::kNccl;
    Basis basis = Basis::kMeasured;

    auto operator<=>(const Key&) const = default;
  };

  Key key;
  Tally tally;
};

struct CollectiveRow {
  struct Key {
    std::string operation;
    SizeRange sizes = 0;
    std::uint32_t ranks = 0;  ///< Of the communicator, as are the hosts.
    std::uint32_t hosts = 0;
    std::string algorithm;
    std::string protocol;

    auto operator<=>(const Key&) const = default;
  };

  Key key;
  Tally tally;                    ///< Summed over ranks.
  std::uint64_t calls = 0;        ///< A collective counts once, however many ranks took part.
  std::optional<double> seconds;  ///< The mean of one, on the GPU.
};

struct CommunicatorRow {
  CommunicatorId id = 0;
  std::string name;
  std::uint32_t ranks = 0;
  std::uint32_t reported = 0;  ///< Of those ranks.
  std::uint32_t hosts = 0;
  std::uint32_t channels = 0;  ///< 0 if unknown.
  Tally tally;                 ///< Its calls, summed over ranks.
};

/// How many channels, summed over senders and peers, use a transport.
struct TransportRow {
  std::string transport;
  std::uint64_t connections = 0;
};

struct Warning {
  enum class Kind : std::uint8_t { kSockets, kNoGpuDirect, kLostChannels, kStraggler, kLinkErrors };

  Kind kind = Kind::kSockets;
  std::string message;
  std::vector<std::string> hosts;
};
std::string_view to_string(Warning::Kind kind);

template <typename Row>
struct OnHost {
  std::string host;
  Row row;
};

struct SourceRow {
  Source source = Source::kNcclPlugin;
  std::string file;
  std::uint32_t hosts = 0;
  bool simulated = false;
};

struct Picture {
  std::vector<SourceRow> sources;
  std::vector<Edge> edges;  ///< The most bytes first.
  std::size_t edges_left_out = 0;
  std::vector<CollectiveRow> collectives;
  std::vector<CommunicatorRow> communicators;
  std::vector<TransportRow> transports;
  std::vector<OnHost<Device>> devices;
  std::vector<OnHost<Link>> links;
  std::vector<Benchmark> benchmarks;
  std::vector<Warning> warnings;
  bool incomplete = false;  ///< Some source ran out of room.
};

/// Ends by their names. One that is empty stands for any.
struct Pair {
  std::string sender;
  std::string receiver;
  std::optional<Mechanism> mechanism;
};

/// The source lines and data objects behind the bytes of a pair, the most bytes first.
struct Origins {
  struct Line {
    Site site;
    Mechanism mechanism = Mechanism::kCopy;
    Basis basis = Basis::kMeasured;
    Tally tally;
  };

  struct Touched {
    End owner;
    Object object;
    Tally tally;
    std::vector<std::uint64_t> cells;
  };

  std::vector<Line> lines;
  std::vector<Touched> objects;
};

}  // namespace weft::gpu
