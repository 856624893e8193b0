#include "analysis/port_shares.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <unordered_map>
#include <utility>

#include "model/job_search.h"

namespace weft::analysis {
namespace {

using Entry = PortShares::Entry;

/// A job with an agent is guessed at until its first report, and whenever it speeds up between two.
/// Unreported traffic is believed only if it is this part of the job's, and this part of the
/// port's.
constexpr double kLeastUnreported = 0.25;
constexpr double kLeastShareBesideAgent = 0.1;

constexpr double kLeastCertainShare = 0.02;
constexpr std::size_t kEstimatesKept = 12;

double bytes_in(std::span<const Entry> entries) {
  double bytes = 0;
  for (const Entry& entry : entries) bytes += entry.bytes;
  return bytes;
}

class Overlay {
 public:
  Overlay(Attribution reported, const PortShares& shares)
      : result_(std::move(reported)), shares_(shares), with_agents_(result_.jobs.size()) {
    std::unordered_multimap<std::string, std::uint32_t> by_id;
    for (std::uint32_t job = 0; job < with_agents_; ++job) by_id.emplace(result_.jobs[job].id, job);
    for (const auto& [key, lookalikes] : shares.jobs) {
      const JobSelector selector{key.id, key.cluster, key.attempt};
      const auto [first, end] = by_id.equal_range(key.id);
      const auto same = std::find_if(
          first, end, [&](const auto& job) { return selector.fits(result_.jobs[job.second]); });
      numbers_.push_back(same != end ? same->second : std::uint32_t(result_.jobs.size()));
      if (same == end) result_.jobs.push_back(key);
    }
    replaced_.resize(result_.jobs.size());
    for (const Entry& entry : shares.entries) {
      if (!shares.tables_held && entry.job < numbers_.size()) replaced_[numbers_[entry.job]] = true;
    }
  }

  Attribution apply(const Topology& topology) && {
    for (PortIndex port = 0; port < topology.port_count(); ++port)
      complete(result_.ports[port], entries_of(shares_, topology.id(port)));
    return std::move(result_);
  }

 private:
  std::vector<JobLoad> additions(std::span<const Entry> entries) const {
    const double counted = bytes_in(entries);
    std::vector<JobLoad> loads;
    for (const Entry& entry : entries) {
      if (entry.job >= numbers_.size() || entry.bytes == 0) continue;
      const std::uint32_t job = numbers_[entry.job];
      if (replaced_[job]) {
        loads.push_back({job, entry.basis, entry.bytes, entry.bytes / counted});
      } else if (entry.unreported >= kLeastUnreported * entry.bytes &&
                 (job >= with_agents_ || entry.unreported >= kLeastShareBesideAgent * counted)) {
        loads.push_back({job, Basis::kEstimated, entry.unreported, entry.unreported / counted});
      }
    }
    return loads;
  }

  void complete(PortUse& use, std::span<const Entry> entries) const {
    const auto removed =
        std::erase_if(use.jobs, [&](const JobLoad& load) { return replaced_[load.job]; });
    const std::vector<JobLoad> more = additions(entries);
    if (more.empty() && (removed == 0 || entries.empty())) return;
    const auto shared = [](std::span<const JobLoad> loads) {
      double sum = 0;
      for (const JobLoad& load : loads) sum += load.share.value_or(0);
      return sum;
    };
    const double scale = std::min(1.0, std::max(0.0, 1 - shared(use.jobs)) / shared(more));
    for (JobLoad load : more) {
      load.bytes *= scale;
      *load.share *= scale;
      const auto listed = std::ranges::find(use.jobs, load.job, &JobLoad::job);
      if (listed == use.jobs.end()) {
        if (load.bytes >= 1) use.jobs.push_back(load);
        continue;
      }
      if (load.bytes > listed->bytes) listed->basis = load.basis;
      listed->bytes += load.bytes;
      if (listed->share) *listed->share = std::min(1.0, *listed->share + *load.share);
    }
    const bool all_known =
        std::ranges::all_of(use.jobs, [](const JobLoad& load) { return load.share.has_value(); });
    if (all_known || use.unexplained) use.unexplained = std::max(0.0, 1 - shared(use.jobs));
    std::ranges::stable_sort(use.jobs, std::greater{}, &JobLoad::bytes);
  }

  Attribution result_;
  const PortShares& shares_;
  std::size_t with_agents_;             ///< The first so many of the result's jobs have reported.
  std::vector<std::uint32_t> numbers_;  ///< In the result, of each job of the shares.
  std::vector<bool> replaced_;
};

}  // namespace

std::span<const Entry> entries_of(const PortShares& shares, PortId port) {
  return std::ranges::equal_range(shares.entries, port, {}, &Entry::port);
}

void add_lookalikes(std::vector<JobKey>& list, const PortShares& shares, std::uint32_t job) {
  for (const std::uint32_t other : shares.jobs[job].lookalikes) {
    if (std::ranges::count(list, shares.jobs[other].key) == 0)
      list.push_back(shares.jobs[other].key);
  }
}

std::set<JobKey> jobs_on(const PortShares& shares, PortId port) {
  const auto entries = entries_of(shares, port);
  const double least = kLeastCertainShare * bytes_in(entries);
  std::set<JobKey> jobs;
  for (const Entry& entry : entries) {
    if (entry.job < shares.jobs.size() && entry.bytes > least)
      jobs.insert(shares.jobs[entry.job].key);
  }
  return jobs;
}

void thin_out(PortShares& shares, std::size_t most) {
  if (shares.entries.size() <= most) return;
  const auto is_estimate = [&](const Entry& entry) {
    return entry.job < shares.jobs.size() && entry.basis == Basis::kEstimated;
  };
  std::vector<Entry> kept;
  kept.reserve(shares.entries.size());
  std::vector<float> sizes;
  for (auto next = shares.entries.begin(); next != shares.entries.end();) {
    const PortId port = next->port;
    const auto end = std::find_if(next, shares.entries.end(),
                                  [&](const Entry& entry) { return entry.port != port; });
    const std::span entries{std::exchange(next, end), end};
    sizes.clear();
    for (const Entry& entry : entries) {
      if (is_estimate(entry)) sizes.push_back(entry.bytes);
    }
    float dropped = -1;
    if (sizes.size() > kEstimatesKept) {
      std::ranges::nth_element(sizes, sizes.begin() + kEstimatesKept, std::greater{});
      dropped = sizes[kEstimatesKept];
    }
    Entry rest{port, PortShares::kUnexplained, Basis::kMeasured};
    for (const Entry& entry : entries) {
      if (entry.job == PortShares::kUnexplained || (is_estimate(entry) && entry.bytes <= dropped)) {
        rest.bytes += entry.bytes;
      } else if (entry.job != PortShares::kUnread) {
        kept.push_back(entry);
      }
    }
    if (rest.bytes > 0) kept.push_back(rest);
    if (entries.back().job == PortShares::kUnread) kept.push_back(entries.back());
  }
  kept.shrink_to_fit();
  shares.entries = std::move(kept);
}

Attribution with_estimates(Attribution reported, const PortShares& shares,
                           const Topology& topology) {
  return Overlay{std::move(reported), shares}.apply(topology);
}

JobSeriesBuilder::JobSeriesBuilder(PortId port, TimeRange range, Milliseconds step)
    : port_(port), step_(step) {
  for (Time end = range.from - range.from.time_since_epoch() % step + step; end - step < range.to;
       end += step) {
    times_.push_back(end);
  }
  seconds_.resize(times_.size());
  unexplained_.resize(times_.size());
}

void JobSeriesBuilder::add(const PortShares& slice) {
  const Time middle = slice.during.from + slice.during.length() / 2;
  const auto end = std::ranges::lower_bound(times_, middle);
  const auto entries = entries_of(slice, port_);
  if (end == times_.end() || middle <= *end - step_) return;
  if (!entries.empty() && entries.back().job == PortShares::kUnread) return;
  const auto step = static_cast<std::size_t>(end - times_.begin());
  seconds_[step] += Seconds{slice.during.length()}.count();
  for (const Entry& entry : entries) {
    if (entry.job == PortShares::kUnexplained) {
      unexplained_[step] += entry.bytes;
      continue;
    }
    Layer& layer = layers_[slice.jobs[entry.job].key];
    layer.bytes.resize(times_.size());
    layer.bytes[step] += entry.bytes;
    layer.by_basis[entry.basis] += entry.bytes;
    add_lookalikes(layer.lookalikes, slice, entry.job);
  }
}

JobSeries JobSeriesBuilder::finish() const {
  const auto rates = [&](const std::vector<double>& bytes) {
    JobSeries::Rates list(bytes.size());
    for (std::size_t step = 0; step < bytes.size(); ++step) {
      if (seconds_[step] > 0) list[step] = bytes[step] / seconds_[step];
    }
    return list;
  };
  JobSeries series{step_, times_, {}, rates(unexplained_)};
  std::multimap<double, JobSeries::Layer, std::greater<>> by_size;
  for (const auto& [job, layer] : layers_) {
    const Basis basis = std::ranges::max_element(layer.by_basis, {}, [](const auto& part) {
                          return part.second;
                        })->first;
    by_size.emplace(std::reduce(layer.bytes.begin(), layer.bytes.end()),
                    JobSeries::Layer{job, basis, layer.lookalikes, rates(layer.bytes)});
  }
  for (auto& [size, layer] : by_size) series.jobs.push_back(std::move(layer));
  return series;
}

}  // namespace weft::analysis
