#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "model/node_report.h"
#include "model/topology.h"

// Traffic between the ports of adapters and routers. Amounts are bytes, or bytes a second.

namespace weft::analysis {

/// An index into the jobs of one pass.
using JobIndex = std::uint32_t;
inline constexpr JobIndex kNoJob = std::numeric_limits<JobIndex>::max();

struct PortAmount {
  PortIndex port = 0;
  double amount = 0;
};

struct Flow {
  PortIndex from = 0;
  PortIndex to = 0;
  double amount = 0;
};

/// Each sender's amount goes to the receivers, whose amounts are the fractions that they take.
/// What a port would send to itself is not sent. Both lists are in order of port.
struct Mesh {
  std::vector<PortAmount> senders;
  std::vector<PortAmount> receivers;
};

/// Some of one job's traffic.
struct Traffic {
  JobIndex job = kNoJob;
  Basis basis = Basis::kEstimated;
  std::vector<Flow> flows;
  std::vector<Mesh> meshes;
};

/// Sums by index, which takes no longer to read or clear than it took to fill.
class SparseSums {
 public:
  explicit SparseSums(std::size_t size) : sums_(size), touched_(size + 1) {}

  void add(std::uint32_t index, double amount) {
    if (!(amount > 0)) return;
    // Whether it is new is hard to predict, so there is no branch on that.
    touched_[count_] = index;
    count_ += sums_[index] == 0 ? 1 : 0;
    sums_[index] += amount;
  }

  double operator[](std::uint32_t index) const { return sums_[index]; }
  std::span<const std::uint32_t> touched() const { return {touched_.data(), count_}; }

  void clear() {
    for (const std::uint32_t index : touched()) sums_[index] = 0;
    count_ = 0;
  }

 private:
  std::vector<double> sums_;
  std::vector<std::uint32_t> touched_;
  std::size_t count_ = 0;
};

/// Adds to `sent` and `received` what each port sends and receives of the traffic.
void add_ends(const Traffic& traffic, std::vector<double>& sent, std::vector<double>& received);

/// The amount of the entry for `port` in a list that is in order of port, or 0.
double amount_at(const std::vector<PortAmount>& list, PortIndex port);

double total_of(const std::vector<PortAmount>& list);

}  // namespace weft::analysis
