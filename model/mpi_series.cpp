#include "model/mpi_series.h"

#include <algorithm>

namespace weft {

std::size_t Steps::count() const {
  return std::max<std::int64_t>(1, (range.length() + length - Milliseconds{1}) / length);
}

std::size_t Steps::at(Time moment) const {
  return std::min<std::size_t>((std::max(moment, range.from) - range.from) / length, count() - 1);
}

MpiSlice slice_of(const RankActivity& rank, TimeRange period,
                  const std::optional<std::string>& function) {
  if (!function) {
    const MpiLoad load = load_of(rank);
    return {period, load, load.all_bytes()};
  }
  const auto calls = std::ranges::find(rank.calls, *function, &CallTotals::function);
  if (calls == rank.calls.end()) return {period, {.elapsed = rank.elapsed}};
  return {period, {rank.elapsed, calls->time, calls->count}, calls->bytes};
}

std::optional<double> MpiStep::share() const {
  return rank_seconds > 0 ? std::optional{std::min(mpi_seconds / rank_seconds, 1.0)} : std::nullopt;
}

std::optional<double> MpiStep::per_second(double MpiStep::* sum) const {
  return covered ? std::optional{this->*sum / Seconds{covered->length()}.count()} : std::nullopt;
}

void MpiSeries::add(const MpiSlice& slice) {
  const TimeRange period{slice.period.from,
                         std::max(slice.period.to, slice.period.from + Milliseconds{1})};
  for (std::size_t step = steps.at(period.from); step <= steps.at(period.to); ++step) {
    const TimeRange overlap{std::max(period.from, steps.start_of(step)),
                            std::min({period.to, steps.start_of(step + 1), steps.range.to})};
    if (overlap.to <= overlap.from) continue;
    const double part = Seconds{overlap.length()} / period.length();
    MpiStep& sum = sums[step];
    sum.rank_seconds += part * slice.load.elapsed.count();
    sum.mpi_seconds += part * slice.load.in_mpi.count();
    sum.calls += part * static_cast<double>(slice.load.calls);
    sum.bytes += part * static_cast<double>(slice.bytes);
    sum.p2p_bytes += part * static_cast<double>(slice.load.p2p_bytes);
    sum.collective_bytes += part * static_cast<double>(slice.load.collective_bytes);
    sum.rma_bytes += part * static_cast<double>(slice.load.rma_bytes);
    sum.io_bytes += part * static_cast<double>(slice.load.io_bytes);
    const TimeRange before = sum.covered.value_or(overlap);
    sum.covered = {std::min(before.from, overlap.from), std::max(before.to, overlap.to)};
  }
}

void VariableSeries::raise(const std::string& name, bool cumulative, std::size_t step,
                           double value) {
  constexpr std::size_t kMostVariables = 256;
  if (variables.size() == kMostVariables && !variables.contains(name)) return;
  Variable& variable = variables[name];
  variable.cumulative = cumulative;
  variable.values.resize(steps.count());
  std::optional<double>& kept = variable.values.at(step);
  kept = std::max(kept.value_or(value), value);
}

}  // namespace weft
