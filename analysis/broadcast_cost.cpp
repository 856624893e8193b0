#include "analysis/broadcast_cost.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace weft::analysis {
namespace {

/// What lies on a broadcast's critical path, or what one of each costs in seconds.
using Terms = std::array<double, 4>;
enum Term : std::uint8_t { kNearMessages, kNearBytes, kFarMessages, kFarBytes };

double dot(const Terms& a, const Terms& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

double levels(double members, double radix) {
  return std::ceil((std::log(members) / std::log(radix)) - 1e-9);
}

class CriticalPath {
 public:
  CriticalPath(const BroadcastMethod& method, RankLayout layout, double bytes)
      : ranks_(layout.ranks),
        hosts_(layout.hosts),
        per_host_(std::ceil(ranks_ / hosts_)),
        bytes_(bytes) {
    using enum BroadcastAlgorithm;
    const auto chunk = static_cast<double>(method.chunk);
    switch (method.algorithm) {
      case kChain:
      case kPipelinedChain:
        chain(ranks_, layout.crossings, chunk);
        break;
      case kTopologyChain:
        chain(ranks_, hosts_ - 1, chunk);
        break;
      case kLibrary:
      case kKnomial:
        tree(std::max(method.radix, 2U));
        break;
      case kScatterAllgather:
        add(hosts_ > 1, levels(ranks_, 2) + ranks_ - 1, 0);
        add(hosts_ > 1, 0, 2 * (ranks_ - 1) / ranks_ * bytes_ * exits(layout.crossings));
        break;
      case kTwoLevel:
        between_hosts(chunk);
        add(false, levels(per_host_, 2), levels(per_host_, 2) * bytes_);
        break;
      case kTwoLevelNccl:
        between_hosts(chunk);
        if (per_host_ > 1) add(false, per_host_ - 1, bytes_);
        break;
      case kNccl:  // A ring in the order of the hosts, with pieces too small to count.
        add(false, ranks_ - hosts_, 0);
        add(true, hosts_ - 1, 0);
        add(hosts_ > 1, 0, bytes_);
        break;
    }
  }

  Terms terms{};

 private:
  void add(bool far, double messages, double bytes) {
    terms[far ? kFarMessages : kNearMessages] += messages;
    terms[far ? kFarBytes : kNearBytes] += bytes;
  }

  /// How many hops of a chain share one host's adapter.
  double exits(double crossings) const { return std::max(1.0, std::ceil(crossings / hosts_)); }

  /// The first piece goes all the way, and the others follow at the pace of the slowest hop.
  void chain(double members, double crossings, double chunk) {
    const double piece = chunk > 0 ? std::min(chunk, bytes_) : bytes_;
    add(false, members - 1 - crossings, (members - 1 - crossings) * piece);
    add(true, crossings, crossings * piece);
    if (piece < bytes_)
      add(crossings > 0, std::ceil(bytes_ / piece) - 1, (bytes_ - piece) * exits(crossings));
  }

  /// A tree that knows nothing of hosts leaves each of them once for each of its ranks.
  void tree(double radix) {
    const double far = levels(hosts_, radix);
    const double near = levels(ranks_, radix) - far;
    add(false, near, near * (std::min(radix, per_host_) - 1) * bytes_);
    add(true, far, far * (std::min(radix, hosts_) - 1) * bytes_ * per_host_);
  }

  void between_hosts(double chunk) {
    if (hosts_ == 1) return;
    if (chunk > 0) return chain(hosts_, hosts_ - 1, chunk);
    add(true, levels(hosts_, 2), levels(hosts_, 2) * bytes_);
  }

  double ranks_;
  double hosts_;
  double per_host_;
  double bytes_;
};

/// Constants, none negative, that bring each row's dot product nearest to 1; by coordinate descent.
Terms fit(const std::vector<Terms>& rows, Terms constants) {
  constexpr int kPasses = 200;
  for (int pass = 0; pass < kPasses; ++pass) {
    for (std::size_t term = 0; term < constants.size(); ++term) {
      double pull = 0;
      double stiffness = 0;
      for (const Terms& row : rows) {
        pull += row[term] * (1 - dot(row, constants));
        stiffness += row[term] * row[term];
      }
      if (stiffness > 0) constants[term] = std::max(0.0, constants[term] + (pull / stiffness));
    }
  }
  return constants;
}

}  // namespace

BroadcastCost::BroadcastCost(const BroadcastSweep& sweep) {
  const auto is_library = [](const BroadcastTiming& timing) {
    return timing.method.algorithm == BroadcastAlgorithm::kLibrary;
  };
  const bool only_library = std::ranges::all_of(sweep.timings, is_library);
  std::vector<Terms> rows;
  std::vector<Terms> rows_as_if_near;
  for (const BroadcastTiming& timing : sweep.timings) {
    if (is_library(timing) && !only_library) continue;  // Its algorithm is a guess.
    Terms row = CriticalPath{timing.method, sweep.layout, static_cast<double>(timing.bytes)}.terms;
    for (double& term : row) term /= timing.time.count();
    rows.push_back(row);
    rows_as_if_near.push_back(
        {row[kNearMessages] + row[kFarMessages], row[kNearBytes] + row[kFarBytes]});
  }
  // Near and far start out equal, and stay so where the sweep has only one of them.
  const Terms alike = fit(rows_as_if_near, {});
  constants_ =
      fit(rows, {alike[kNearMessages], alike[kNearBytes], alike[kNearMessages], alike[kNearBytes]});

  std::vector<double> errors(rows.size());
  std::ranges::transform(rows, errors.begin(),
                         [&](const Terms& row) { return std::abs(dot(row, constants_) - 1); });
  error_ = FitError::of(std::move(errors));
}

double BroadcastCost::seconds(const BroadcastMethod& method, RankLayout layout,
                              double bytes) const {
  return dot(CriticalPath{method, layout, bytes}.terms, constants_);
}

}  // namespace weft::analysis
