#include "web/usage_routes.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/naming.h"
#include "web/json.h"

namespace weft::web {
namespace {

using namespace std::chrono_literals;

json::object usage_json(const Usage& usage, TimeRange period) {
  return {{"cpu_seconds", usage.cpu ? to_json(Seconds{*usage.cpu}.count()) : nullptr},
          {"cpu_cores", to_json(mean_cores(usage.cpu, period))},
          {"peak_memory_bytes", usage.memory ? json::value(*usage.memory) : nullptr}};
}

json::object total_json(const UsageReport& total) {
  const auto& io = total.lustre;
  return extended(
      usage_json(total.total, total.period),
      {{"lustre_read_bytes", io ? json::value(io->read_bytes) : nullptr},
       {"lustre_written_bytes", io ? json::value(io->written_bytes) : nullptr},
       {"lustre_basis", io ? json::value(io->estimated ? "estimated" : "measured") : nullptr}});
}

std::vector<UsageReport> chosen_totals(UsageSource& source, const Arguments& arguments) {
  std::vector<UsageReport> totals = source.totals(arguments.job());
  const auto host = arguments.text("host");
  if (!host) return totals;
  std::erase_if(totals,
                [&](const UsageReport& one) { return host_key(one.host) != host_key(*host); });
  if (!totals.empty()) return totals;
  throw HttpError(404, fmt::format("host '{:.80}' has reported no usage for this job", *host));
}

json::array ranks_json(const std::vector<UsageReport>& totals) {
  std::vector<std::pair<const RankUsage*, const UsageReport*>> ranks;
  for (const UsageReport& total : totals) {
    for (const RankUsage& rank : total.ranks) ranks.emplace_back(&rank, &total);
  }
  std::ranges::stable_sort(ranks, {}, [](const auto& pair) { return pair.first->rank; });
  json::array rows;
  for (const auto& [rank, total] : ranks) {
    rows.push_back(extended({{"rank", rank->rank}, {"host", total->host}},
                            usage_json(rank->usage, total->period)));
  }
  return rows;
}

Response get_usage(UsageSource& source, const Arguments& arguments) {
  const std::string by = arguments.text("by").value_or("host");
  if (by != "host" && by != "rank") arguments.reject("by", "host or rank");
  const std::vector<UsageReport> totals = chosen_totals(source, arguments);
  json::array hosts;
  for (const UsageReport& total : totals) {
    hosts.push_back(extended({{"host", total.host}}, total_json(total)));
  }
  return json_response({{"total", total_json(across_hosts(totals))},
                        {"hosts", std::move(hosts)},
                        {"ranks", by == "rank" ? ranks_json(totals) : json::array{}}});
}

UsageScope scope_of(const Arguments& arguments, std::vector<UsageReport> totals) {
  constexpr int kUsualPoints = 300;
  constexpr int kMostPoints = 10'000;
  UsageScope scope{.rank = arguments.number("rank", 0, std::numeric_limits<std::int32_t>::max())};
  if (scope.rank) {
    std::erase_if(totals, [&](const UsageReport& one) {
      return std::ranges::count(one.ranks, *scope.rank, &RankUsage::rank) == 0;
    });
    if (totals.empty()) {
      throw HttpError(404, fmt::format("rank {} has reported no usage for this job", *scope.rank));
    }
  }
  if (totals.size() == 1) scope.host = totals[0].host;
  const TimeRange asked = arguments.range();
  const TimeRange reported = across_hosts(totals).period;
  scope.range.from = arguments.text("from") ? asked.from : reported.from;
  scope.range.to = std::max(scope.range.from, arguments.text("to") ? asked.to : reported.to);
  const Milliseconds usual =
      std::chrono::ceil<std::chrono::seconds>(scope.range.length() / kUsualPoints);
  scope.step = arguments.duration("step").value_or(std::max<Milliseconds>(usual, 1s));
  if (scope.step <= 0s || scope.range.length() / scope.step >= kMostPoints) {
    arguments.reject("step", fmt::format("long enough to give at most {} points", kMostPoints));
  }
  return scope;
}

Response get_usage_series(UsageSource& source, const Arguments& arguments) {
  const UsageScope scope = scope_of(arguments, chosen_totals(source, arguments));
  const std::vector<UsagePoint> points = source.series(arguments.job(), scope);
  const auto line = [&](std::optional<double> UsagePoint::* value) {
    json::array pairs;
    for (const UsagePoint& point : points) {
      pairs.push_back(json::array{to_json(point.start), to_json(point.*value)});
    }
    return pairs;
  };
  json::object series{
      {"cpu_cores", line(&UsagePoint::cores)},
      {"memory_bytes", line(&UsagePoint::memory_bytes)},
      {"lustre_read_bytes_per_second", line(&UsagePoint::read_bytes_per_second)},
      {"lustre_written_bytes_per_second", line(&UsagePoint::written_bytes_per_second)}};
  return json_response({{"step", Seconds{scope.step}.count()}, {"series", std::move(series)}});
}

}  // namespace

RouteList usage_routes(UsageSource& source) {
  return {
      query("/jobs/{id}/usage", source, get_usage),
      query("/jobs/{id}/usage/series", source, get_usage_series),
  };
}

}  // namespace weft::web
