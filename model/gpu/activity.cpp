#include "model/gpu/activity.h"

#include <algorithm>
#include <array>
#include <limits>

namespace weft::gpu {
namespace {

constexpr std::uint64_t kLargest = std::numeric_limits<std::uint64_t>::max();

void add(std::optional<std::uint64_t>& total, const std::optional<std::uint64_t>& more) {
  if (more) total = total.value_or(0) + *more;
}

void add(Member& total, const Member& more) {
  total.state = std::max(total.state, more.state);
  if (!total.gpu) total.gpu = more.gpu;
}

void add(Calls& total, const Calls& more) {
  total.tally += more.tally;
  total.timings += more.timings;
  total.nanoseconds += more.nanoseconds;
}

void add(NetworkBytes& total, const NetworkBytes& more) { total.tally += more.tally; }

void add(Connection& total, const Connection& more) {
  total.channels = std::max(total.channels, more.channels);
}

void add(Transfers& total, const Transfers& more) {
  total.tally += more.tally;
  add_cells(total.cells, more.cells);
}

void add(Device& total, const Device& more) {
  for (const auto counter : {&Device::nvlink_sent, &Device::nvlink_received, &Device::nvlink_errors,
                             &Device::pcie_sent, &Device::pcie_received, &Device::pcie_errors}) {
    add(total.*counter, more.*counter);
  }
  total.shared |= more.shared;
  total.pcie_estimated |= more.pcie_estimated;
}

void add(Link& total, const Link& more) { total.path = more.path; }

template <typename Row>
void consolidate(std::vector<Row>& rows, std::uint64_t& dropped) {
  std::ranges::stable_sort(rows, {}, &Row::key);
  std::vector<Row> merged;
  for (Row& row : rows) {
    if (!merged.empty() && merged.back().key == row.key) {
      add(merged.back(), row);
    } else if (merged.size() < kMostRows) {
      merged.push_back(std::move(row));
    } else {
      ++dropped;
    }
  }
  rows = std::move(merged);
}

template <typename Row>
void append(std::vector<Row>& rows, const std::vector<Row>& more) {
  rows.insert(rows.end(), more.begin(), more.end());
}

}  // namespace

std::string_view to_string(Source source) {
  constexpr std::array kNames{"nccl_plugin", "cupti",    "nvml",       "snoopie",        "nsight",
                              "kineto",      "nccl_log", "nccl_tests", "topology_matrix"};
  return kNames.at(static_cast<std::size_t>(source));
}

std::string_view to_string(Mechanism mechanism) {
  constexpr std::array kNames{"nccl", "network", "copy", "unified_memory", "remote_access"};
  return kNames.at(static_cast<std::size_t>(mechanism));
}

Tally& Tally::operator+=(const Tally& more) {
  count += std::min(more.count, kLargest - count);
  bytes += std::min(more.bytes, kLargest - bytes);
  return *this;
}

std::uint64_t whole_buffer(std::string_view operation, std::uint64_t bytes, std::uint32_t ranks) {
  const bool counts_a_part = operation == "AllGather" || operation == "ReduceScatter" ||
                             operation == "AlltoAll" || operation == "Gather" ||
                             operation == "Scatter";
  return counts_a_part ? bytes * ranks : bytes;
}

bool has_partner(std::string_view operation) {
  return operation == "Broadcast" || operation == "Reduce" || operation == "Gather" ||
         operation == "Scatter" || operation == "Send" || operation == "Recv";
}

void add_cells(std::vector<std::uint64_t>& total, const std::vector<std::uint64_t>& more) {
  if (more.size() != kCells) return;
  total.resize(kCells);
  std::ranges::transform(total, more, total.begin(), std::plus{});
}

void consolidate(Activity& activity) {
  consolidate(activity.members, activity.dropped);
  consolidate(activity.calls, activity.dropped);
  consolidate(activity.network, activity.dropped);
  consolidate(activity.connections, activity.dropped);
  consolidate(activity.transfers, activity.dropped);
  consolidate(activity.devices, activity.dropped);
  consolidate(activity.links, activity.dropped);
}

void accumulate(Activity& total, const Activity& more) {
  total.dropped += more.dropped;
  append(total.members, more.members);
  append(total.calls, more.calls);
  append(total.network, more.network);
  append(total.connections, more.connections);
  append(total.transfers, more.transfers);
  append(total.devices, more.devices);
  append(total.links, more.links);
  consolidate(total);
}

}  // namespace weft::gpu
