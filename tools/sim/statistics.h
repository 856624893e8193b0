#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "tools/sim/conditions.h"
#include "tools/sim/mad.h"

namespace weft::sim {

/// What the clients sent, all of them together. A request is in flight from when the simulator
/// reads it until its reply or timeout is handed back.
class Statistics {
 public:
  explicit Statistics(std::size_t node_count) : devices_(node_count) {}

  /// `device` is empty for a request that reaches none.
  void note_sent(const Mad& request, std::optional<NodeIndex> device, Elapsed moment);
  void note_finished(const Mad& request, std::optional<NodeIndex> device);
  void note_retry() { ++retries_; }
  void note_timeout() { ++timeouts_; }
  /// Returns how many of its kind came before.
  std::uint64_t note_mishap(Mishap mishap) { return mishaps_.at(std::size_t(mishap))++; }

  std::string to_json() const;

 private:
  /// All requests, SMPs, and performance management.
  using ByKind = std::array<std::uint32_t, 3>;

  /// By class, method and attribute.
  std::map<std::tuple<std::uint8_t, std::uint8_t, std::uint16_t>, std::uint64_t> requests_;
  std::uint64_t retries_ = 0;
  std::uint64_t timeouts_ = 0;
  std::array<std::uint64_t, kMishapNames.size()> mishaps_{};
  std::array<std::deque<Elapsed>, 3> last_second_;  ///< When they were sent, by kind.
  ByKind peak_rate_{};
  ByKind in_flight_{};
  std::vector<ByKind> devices_;
  ByKind peak_{};
  ByKind device_peak_{};
};

}  // namespace weft::sim
