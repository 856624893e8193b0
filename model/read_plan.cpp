#include "model/read_plan.h"

#include <algorithm>
#include <span>
#include <utility>

namespace weft {
namespace {

/// Plans parts of a range, within each of which the same resolutions are kept.
class Planner {
 public:
  explicit Planner(const Holdings& holdings) : holdings_(holdings) {
    pending_hours_ = holdings.pending_hours;
    for (const Time minute : holdings.pending_minutes) {
      pending_hours_.insert(window_at(minute, Resolution::kHour).from);
    }
  }

  void cover(TimeRange part, Resolution wanted) {
    std::vector<Resolution> kept;
    for (const Resolution resolution : kResolutions) {
      if (holdings_.horizons.of(resolution) > part.from) continue;
      if (kept.empty() || kept.back() < wanted) kept.push_back(resolution);
    }
    if (!kept.empty()) refine(part, kept);
  }

  std::vector<Reading> plan;

 private:
  /// With the last of `kept`, and the ones before it where that will not do.
  void refine(TimeRange part, std::span<const Resolution> kept) {
    if (part.from >= part.to) return;
    const Resolution resolution = kept.back();
    const auto finer = kept.first(kept.size() - 1);
    const Time first = window_at(part.from - Milliseconds{1}, resolution).to;
    const Time last = window_at(part.to, resolution).from;
    if (finer.empty()) return append({resolution, part});
    if (first >= last) return refine(part, finer);

    refine({part.from, first}, finer);
    Time done = first;
    const auto& pending =
        resolution == Resolution::kHour ? pending_hours_ : holdings_.pending_minutes;
    for (auto start = pending.lower_bound(first); start != pending.lower_bound(last); ++start) {
      append({resolution, {done, *start}});
      done = *start + window_length(resolution);
      refine({*start, done}, finer);
    }
    append({resolution, {done, last}});
    refine({last, part.to}, finer);
  }

  void append(const Reading& reading) {
    if (reading.range.from >= reading.range.to) return;
    const bool continues = !plan.empty() && plan.back().resolution == reading.resolution &&
                           plan.back().range.to == reading.range.from;
    if (continues) {
      plan.back().range.to = reading.range.to;
    } else {
      plan.push_back(reading);
    }
  }

  const Holdings& holdings_;
  std::set<Time> pending_hours_;  ///< With those that have a pending minute.
};

}  // namespace

std::string_view to_string(Resolution resolution) {
  constexpr std::array<std::string_view, kResolutions.size()> kNames{"raw", "minute", "hour"};
  return kNames[std::size_t(resolution)];
}

TimeRange window_at(Time time, Resolution resolution) {
  const Time start = resolution == Resolution::kHour
                         ? Time{std::chrono::floor<std::chrono::hours>(time)}
                         : Time{std::chrono::floor<std::chrono::minutes>(time)};
  return {start, start + window_length(resolution)};
}

Resolution resolution_for(Milliseconds step) {
  for (const Resolution resolution : {Resolution::kHour, Resolution::kMinute}) {
    if (step % window_length(resolution) == Milliseconds{}) return resolution;
  }
  return Resolution::kRaw;
}

std::optional<Resolution> Horizons::finest_at(Time time) const {
  for (const Resolution resolution : kResolutions) {
    if (of(resolution) <= time) return resolution;
  }
  return std::nullopt;
}

std::vector<Reading> plan_readings(TimeRange range, Resolution wanted, const Holdings& holdings) {
  std::set<Time> ends{range.to};
  for (const Time horizon : holdings.horizons.kept_from) {
    ends.insert(std::clamp(horizon, range.from, range.to));
  }
  Planner planner{holdings};
  Time from = range.from;
  for (const Time to : ends) planner.cover({std::exchange(from, to), to}, wanted);
  return planner.plan;
}

Resolution coarsest_in(const std::vector<Reading>& plan) {
  if (plan.empty()) return Resolution::kRaw;
  return std::ranges::max(plan, {}, &Reading::resolution).resolution;
}

}  // namespace weft
