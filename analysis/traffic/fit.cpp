#include "analysis/traffic/fit.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace weft::analysis {
namespace {

constexpr std::size_t kMostRounds = 30;
constexpr std::size_t kFewestRounds = 8;
/// Crossings visited in all the rounds together, which bounds the time of a large fit.
constexpr std::size_t kMostWork = 20'000'000;
/// The fit stops once a round moves less than this part of the traffic.
constexpr double kSettled = 0.003;
/// Ports are read at different moments, so no single one may raise or end a flow at a stroke.
constexpr float kLargestStep = 2;
constexpr float kSmallestStep = 0.02F;
/// Keeps amounts clear of subnormal numbers, which are slow.
constexpr float kLeastAmount = 1e-3F;

/// Across a fat tree of three levels.
constexpr std::size_t kUsualHops = 6;

struct Crossing {
  std::uint32_t flow;
  float fraction;
};

/// The flows that cross each port.
class Crossings {
 public:
  Crossings(std::span<Flow* const> flows, Paths& paths, std::size_t ports) : starts_(ports + 1) {
    std::vector<std::pair<PortIndex, Crossing>> found;
    const auto note = [&](PortIndex port, std::size_t flow, double fraction) {
      found.push_back({port, {static_cast<std::uint32_t>(flow), static_cast<float>(fraction)}});
      ++starts_[port];
    };
    if (paths.adaptive()) {
      for (std::size_t flow = 0; flow < flows.size(); ++flow) {
        for (const auto& [port, fraction] : paths.follow(flows[flow]->from, flows[flow]->to))
          note(port, flow, fraction);
      }
    } else {
      found.reserve(flows.size() * kUsualHops);
      std::vector<Flow> some;
      for (std::size_t begin = 0; begin < flows.size(); begin += some.size()) {
        some.resize(std::min(Paths::kTracedAtOnce, flows.size() - begin));
        for (std::size_t i = 0; i < some.size(); ++i) some[i] = *flows[begin + i];
        for (const Paths::Hop& hop : paths.trace(some)) note(hop.port, begin + hop.flow, 1);
      }
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    all_.resize(found.size());
    for (const auto& [port, crossing] : found) all_[--starts_[port]] = crossing;
  }

  std::size_t size() const { return all_.size(); }
  std::span<const Crossing> at(PortIndex port) const {
    return std::span{all_}.subspan(starts_[port], starts_[port + 1] - starts_[port]);
  }

 private:
  std::vector<std::uint32_t> starts_;
  std::vector<Crossing> all_;
};

}  // namespace

void fit_flows(std::span<Flow* const> flows, Paths& paths, std::span<const double> counted,
               std::vector<double>& background) {
  const Crossings crossings{flows, paths, counted.size()};
  std::vector<float> amounts;
  amounts.reserve(flows.size());
  for (const Flow* flow : flows) amounts.push_back(static_cast<float>(flow->amount));

  std::vector<PortIndex> ports;
  double total = 0;
  for (PortIndex port = 0; port < counted.size(); ++port) {
    if (std::isnan(counted[port])) continue;
    if (crossings.at(port).empty()) {
      background[port] = counted[port];
    } else {
      ports.push_back(port);
      total += counted[port];
    }
  }
  // Host links come last, so they end up exact: they alone hold whatever the routes are.
  std::ranges::stable_partition(ports,
                                [&](PortIndex port) { return paths.graph().joins_switches(port); });

  const std::size_t rounds =
      std::clamp(kMostWork / (crossings.size() + 1), kFewestRounds, kMostRounds);
  for (std::size_t round = 0; round < rounds; ++round) {
    double moved = 0;
    for (const PortIndex port : ports) {
      float load = 0;
      for (const auto& [flow, fraction] : crossings.at(port)) load += amounts[flow] * fraction;
      const double expected = load + background[port];
      moved += std::abs(counted[port] - expected);
      const float step = std::clamp(static_cast<float>((counted[port] + 1) / (expected + 1)),
                                    kSmallestStep, kLargestStep);
      background[port] *= step;
      for (const auto& [flow, fraction] : crossings.at(port))
        amounts[flow] = std::max(kLeastAmount, amounts[flow] * (1 + fraction * (step - 1)));
    }
    if (moved < kSettled * total) break;
  }
  for (std::size_t flow = 0; flow < flows.size(); ++flow) flows[flow]->amount = amounts[flow];
}

}  // namespace weft::analysis
