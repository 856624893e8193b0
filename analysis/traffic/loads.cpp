#include "analysis/traffic/loads.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "analysis/traffic/fit.h"

namespace weft::analysis {
namespace {

/// Hops of all the flows that are fitted one by one. It bounds a pass's time and memory.
constexpr double kMostCrossings = 2'000'000;
/// The part of each port's count that starts out as nobody's.
constexpr double kDoubt = 0.002;
/// Traffic that is scaled port by port is not believed to be more than this times the guess.
constexpr double kMostGrowth = 8;
/// A smaller share of a port is the residue of a guess that the fit has refuted.
constexpr double kLeastShare = 0.002;

double pairs_in(const Traffic& traffic) {
  auto pairs = static_cast<double>(traffic.flows.size());
  for (const Mesh& mesh : traffic.meshes)
    pairs += static_cast<double>(mesh.senders.size() * mesh.receivers.size());
  return pairs;
}

/// By a few of its pairs.
double crossings_in(const Traffic& traffic, Paths& paths) {
  constexpr std::size_t kSamples = 4;
  std::size_t hops = 0;
  for (std::size_t sample = 0; sample < kSamples; ++sample) {
    const auto pick = [](const auto& list, std::size_t place) {
      return list[place * list.size() / kSamples];
    };
    const Flow flow = traffic.meshes.empty()
                          ? pick(traffic.flows, sample)
                          : Flow{pick(traffic.meshes[0].senders, sample).port,
                                 pick(traffic.meshes[0].receivers, (sample + 2) % kSamples).port};
    hops += paths.follow(flow.from, flow.to).size();
  }
  return pairs_in(traffic) * static_cast<double>(hops) / kSamples;
}

void list_pairs(Traffic& traffic) {
  traffic.flows.reserve(static_cast<std::size_t>(pairs_in(traffic)));
  for (const Mesh& mesh : std::exchange(traffic.meshes, {})) {
    for (const auto& [from, amount] : mesh.senders) {
      for (const auto& [to, fraction] : mesh.receivers) {
        if (from != to) traffic.flows.push_back({from, to, amount * fraction});
      }
    }
  }
}

/// The smallest first, for as long as the budget lasts.
std::vector<bool> choose_fitted(std::span<const Traffic> all, Paths& paths) {
  std::vector<std::pair<double, std::size_t>> by_size;
  by_size.reserve(all.size());
  for (std::size_t i = 0; i < all.size(); ++i) by_size.emplace_back(pairs_in(all[i]), i);
  std::ranges::sort(by_size);
  std::vector<bool> fitted(all.size());
  double spent = 0;
  for (const auto& [pairs, index] : by_size) {
    spent += crossings_in(all[index], paths);
    if (spent > kMostCrossings) break;
    fitted[index] = true;
  }
  return fitted;
}

std::vector<PortAmount> lay(const Traffic& traffic, Paths& paths, SparseSums& scratch,
                            Turns& turns) {
  paths.lay(traffic, scratch, &turns);
  std::vector<PortAmount> loads;
  loads.reserve(scratch.touched().size());
  for (const PortIndex port : scratch.touched()) loads.push_back({port, scratch[port]});
  scratch.clear();
  return loads;
}

double misfit_of(std::span<const double> explained, const SwitchGraph& graph,
                 const Readings& readings) {
  double wrong = 0;
  double all = 0;
  double largest_link = 0;
  for (PortIndex port = 0; port < readings.size(); ++port) {
    if (!graph.joins_switches(port) || std::isnan(readings.sent[port])) continue;
    wrong += std::abs(explained[port] - readings.sent[port]);
    all += explained[port] + readings.sent[port];
    largest_link = std::max(largest_link, readings.capacity[port]);
  }
  return all > largest_link / 2 ? wrong / all : std::numeric_limits<double>::quiet_NaN();
}

/// Gathers the loads of one job after another.
class RateList {
 public:
  RateList(const Paths& paths, const Readings& readings, std::span<const double> totals)
      : paths_(paths),
        readings_(readings),
        totals_(totals),
        all_(readings.size()),
        modelled_(readings.size()),
        unreported_(readings.size()) {}

  void add(Basis basis, std::span<const PortAmount> loads) {
    for (const auto& [port, amount] : loads) {
      all_.add(port, amount);
      if (basis == Basis::kModelled) modelled_.add(port, amount);
      if (basis == Basis::kEstimated) unreported_.add(port, amount);
    }
  }

  void finish(JobIndex job) {
    for (const PortIndex port : all_.touched()) {
      const double counted = known_or(readings_.sent[port], totals_[port]);
      const double scale = std::min(1.0, counted / totals_[port]);
      if (job == kNoJob || all_[port] * scale <= std::max(1.0, kLeastShare * counted)) continue;
      rates.push_back({port,
                       {job, basis_at(port), static_cast<float>(all_[port] * scale),
                        static_cast<float>(unreported_[port] * scale)}});
    }
    for (SparseSums* tally : {&all_, &modelled_, &unreported_}) tally->clear();
  }

  std::vector<std::pair<PortIndex, JobRate>> rates;

 private:
  Basis basis_at(PortIndex port) const {
    const bool spread = paths_.adaptive() && paths_.graph().joins_switches(port);
    if (spread || unreported_[port] > all_[port] / 2) return Basis::kEstimated;
    const double reported = all_[port] - unreported_[port];
    return modelled_[port] > reported / 2 ? Basis::kModelled : Basis::kMeasured;
  }

  const Paths& paths_;
  const Readings& readings_;
  std::span<const double> totals_;
  SparseSums all_;
  SparseSums modelled_;
  SparseSums unreported_;
};

}  // namespace

Loads::Loads(std::vector<Traffic> traffic, Paths& paths, const Readings& readings, Turns& turns)
    : starts_(readings.size() + 1) {
  std::ranges::stable_sort(traffic, {}, &Traffic::job);
  const std::vector<bool> fitted = choose_fitted(traffic, paths);
  std::vector<std::vector<PortAmount>> laid(traffic.size());
  SparseSums scratch{readings.size()};
  std::vector<Flow*> flows;
  std::vector<double> explained(readings.size());
  for (std::size_t i = 0; i < traffic.size(); ++i) {
    if (fitted[i]) {
      list_pairs(traffic[i]);
      for (Flow& flow : traffic[i].flows) flows.push_back(&flow);
    } else {
      laid[i] = lay(traffic[i], paths, scratch, turns);
      for (const auto& [port, amount] : laid[i]) explained[port] += amount;
    }
  }

  std::vector<double> guessed = explained;
  for (PortIndex port = 0; port < readings.size(); ++port)
    guessed[port] += kDoubt * known_or(readings.sent[port], 0);
  std::vector<double> background = guessed;
  fit_flows(flows, paths, readings.sent, background);

  std::vector<double> totals(readings.size());
  for (std::size_t i = 0; i < traffic.size(); ++i) {
    if (fitted[i]) laid[i] = lay(traffic[i], paths, scratch, turns);
    for (auto& [port, amount] : laid[i]) {
      if (fitted[i]) explained[port] += amount;
      if (!fitted[i]) amount *= std::min(background[port] / guessed[port], kMostGrowth);
      totals[port] += amount;
    }
  }
  misfit_ = misfit_of(explained, paths.graph(), readings);

  RateList list{paths, readings, totals};
  list.rates.reserve(std::transform_reduce(laid.begin(), laid.end(), std::size_t{}, std::plus{},
                                           std::ranges::size));
  for (std::size_t i = 0; i < traffic.size(); ++i) {
    list.add(traffic[i].basis, std::exchange(laid[i], {}));
    if (i + 1 == traffic.size() || traffic[i + 1].job != traffic[i].job)
      list.finish(traffic[i].job);
  }
  for (const auto& [port, rate] : list.rates) ++starts_[port];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  rates_.resize(list.rates.size());
  for (const auto& [port, rate] : list.rates | std::views::reverse) rates_[--starts_[port]] = rate;
}

}  // namespace weft::analysis
