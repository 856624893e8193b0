#include "model/usage_totals.h"

#include <algorithm>
#include <map>

namespace weft {
namespace {

template <typename Amount>
void add(std::optional<Amount>& sum, const std::optional<Amount>& more) {
  if (more) sum = sum.value_or(Amount{}) + *more;
}

void add(Usage& sum, const Usage& more) {
  add(sum.cpu, more.cpu);
  sum.memory = std::max(sum.memory, more.memory);
}

void add(std::optional<LustreIo>& sum, const std::optional<LustreIo>& more) {
  if (!more) return;
  const LustreIo before = sum.value_or(LustreIo{});
  sum = {before.read_bytes + more->read_bytes, before.written_bytes + more->written_bytes,
         before.estimated || more->estimated};
}

TimeRange spanning(TimeRange a, TimeRange b) {
  return {std::min(a.from, b.from), std::max(a.to, b.to)};
}

}  // namespace

void accumulate(UsageReport& total, const UsageReport& report) {
  if (report.period.to >= total.period.to) total.last = report.last;
  total.period = spanning(total.period, report.period);
  add(total.total, report.total);
  add(total.lustre, report.lustre);
  std::map<std::uint32_t, Usage> ranks;
  for (const auto& [rank, usage] : total.ranks) add(ranks[rank], usage);
  for (const auto& [rank, usage] : report.ranks) add(ranks[rank], usage);
  total.ranks.clear();
  for (const auto& [rank, usage] : ranks) total.ranks.push_back({rank, usage});
}

UsageReport across_hosts(const std::vector<UsageReport>& totals) {
  UsageReport whole;
  if (!totals.empty()) whole.period = totals[0].period;
  for (const UsageReport& host : totals) {
    whole.period = spanning(whole.period, host.period);
    add(whole.total.cpu, host.total.cpu);
    add(whole.total.memory, host.total.memory);
    add(whole.lustre, host.lustre);
  }
  return whole;
}

std::optional<double> mean_cores(std::optional<Milliseconds> cpu, TimeRange period) {
  if (!cpu || period.length() <= Milliseconds{0}) return std::nullopt;
  return Seconds{*cpu} / Seconds{period.length()};
}

}  // namespace weft
