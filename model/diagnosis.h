#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "model/congestion.h"

namespace weft {

enum class AdaptiveRouting : std::uint8_t { kOff, kOn, kSuspected };

/// A fabric's congestion at one moment.
struct Congestion {
  /// The end of the interval that it is about. Empty if the fabric was not being diagnosed, or if
  /// most ports' wait was unknown: no trees then does not mean no congestion.
  std::optional<Time> at;
  std::optional<AdaptiveRouting> adaptive_routing;  ///< Known only for the present.
  std::vector<StandingTree> trees;                  ///< The worst first.
};

/// Whose bytes each port sent during a stretch of time. A port that sent none has no entries.
struct PortShares {
  /// In place of a job: the rest of what the port counted, and the mark of a gap in its counts.
  static constexpr std::uint32_t kUnexplained = std::numeric_limits<std::uint32_t>::max() - 1;
  static constexpr std::uint32_t kUnread = kUnexplained + 1;

  struct Sender {
    JobKey key;
    std::vector<std::uint32_t> lookalikes;  ///< Jobs on the same hosts, where none has an agent.

    bool operator==(const Sender&) const = default;
  };

  struct Entry {
    PortId port;
    std::uint32_t job = 0;  ///< An index into `jobs`.
    Basis basis = Basis::kEstimated;
    float bytes = 0;
    float unreported = 0;  ///< The part that no agent told of.

    bool operator==(const Entry&) const = default;
  };

  TimeRange during;
  /// Traffic followed the forwarding tables, and they did not change.
  bool tables_held = true;
  std::vector<Sender> jobs;    ///< In order of key.
  std::vector<Entry> entries;  ///< In order of port, and then of job.

  bool operator==(const PortShares&) const = default;
};

/// Shares are kept in slices, each of which ends with the first sweep after a multiple of this.
inline constexpr Milliseconds kShareSlice = std::chrono::seconds{10};

/// The two together. An entry's basis is that of the greater part.
PortShares operator+(const PortShares& a, const PortShares& b);

/// One port's traffic by job over time, in bytes a second. The lists run parallel to `times`.
struct JobSeries {
  using Rates = std::vector<std::optional<double>>;

  struct Layer {
    JobKey job;
    Basis basis = Basis::kEstimated;
    std::vector<JobKey> indistinguishable;
    Rates rates;
  };

  Milliseconds step{};
  std::vector<Time> times;  ///< The end of each step.
  std::vector<Layer> jobs;  ///< The largest first.
  Rates unexplained;
};

}  // namespace weft
