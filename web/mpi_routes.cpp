#include "web/mpi_routes.h"

#include <algorithm>
#include <charconv>

#include "runtime/clock.h"
#include "web/json.h"

namespace weft::web {
namespace {

MpiScope scope_in(const Arguments& arguments) {
  MpiScope scope{arguments.number("rank", 0, kMostRanks), arguments.line("host", 512),
                 arguments.line("launch", 512)};
  if (arguments.text("from") || arguments.text("to")) scope.during = arguments.range();
  return scope;
}

bool is_by_host(const Arguments& arguments) {
  const std::string by = arguments.text("by").value_or("rank");
  if (by != "rank" && by != "host") arguments.reject("by", "rank or host");
  return by == "host";
}

json::object totals_json(const CallTotals& totals) {
  return {
      {"count", totals.count}, {"bytes", totals.bytes}, {"seconds", Seconds{totals.time}.count()}};
}

json::object kind_json(const std::string& function) {
  const CallKind kind = classify(function);
  return {{"category", to_string(kind.category)}, {"mode", to_string(kind.mode)}};
}

json::array sizes_json(const std::vector<SizeTotals>& sizes) {
  json::array list;
  for (const SizeTotals& size : sizes) {
    const auto seconds =
        size.time.count() > 0 ? std::optional{Seconds{size.time}.count()} : std::nullopt;
    list.push_back(json::object{{"smallest", smallest_in(size.range)},
                                {"largest", largest_in(size.range)},
                                {"count", size.count},
                                {"bytes", size.bytes},
                                {"seconds", to_json(seconds)}});
  }
  return list;
}

json::object load_json(const MpiLoad& load) {
  const auto elapsed = load.share() ? std::optional{load.elapsed.count()} : std::nullopt;
  return {{"elapsed_seconds", to_json(elapsed)}, {"mpi_seconds", load.in_mpi.count()},
          {"mpi_share", to_json(load.share())},  {"count", load.calls},
          {"p2p_bytes", load.p2p_bytes},         {"collective_bytes", load.collective_bytes},
          {"rma_bytes", load.rma_bytes},         {"io_bytes", load.io_bytes}};
}

/// A field for each value of CallCategory or CallMode.
template <typename Kind>
json::object totals_by(const MpiProfile& profile, Kind last) {
  json::object totals;
  for (int i = 0; i <= int(last); ++i)
    totals[to_string(Kind(i))] = totals_json(profile.total_of(Kind(i)));
  return totals;
}

Response get_profile(MpiSource& source, const Arguments& arguments) {
  const MpiProfile profile = source.profile(arguments.job(), scope_in(arguments));
  json::object calls;
  for (const CallTotals& totals : profile.calls) {
    json::object call = extended(totals_json(totals), kind_json(totals.function));
    call["sizes"] = sizes_json(totals.sizes);
    calls[totals.function] = std::move(call);
  }
  json::array variables;
  for (const auto& [name, value, peak, cumulative] : profile.variables) {
    variables.push_back(
        json::object{{"name", name}, {"value", value}, {"peak", peak}, {"cumulative", cumulative}});
  }
  json::array controls;
  for (const auto& [name, value, setter] : profile.controls) {
    controls.push_back(json::object{{"name", name}, {"value", value}, {"source", setter}});
  }
  json::array launches;
  for (const MpiLaunch& launch : profile.launches) {
    launches.push_back(json::object{{"id", launch.step},
                                    {"program", null_if_empty(launch.program)},
                                    {"library", null_if_empty(launch.library)},
                                    {"world_size", launch.world_size},
                                    {"start", to_json(launch.period.from)},
                                    {"end", to_json(launch.period.to)}});
  }
  const json::object head{{"ranks", profile.ranks},
                          {"library", null_if_empty(profile.library)},
                          {"incomplete", profile.incomplete},
                          {"lost_ranks", profile.lost_ranks}};
  return json_response(extended(extended(head, load_json(profile.load)),
                                {{"calls", std::move(calls)},
                                 {"categories", totals_by(profile, CallCategory::kManagement)},
                                 {"modes", totals_by(profile, CallMode::kWaiting)},
                                 {"sizes", sizes_json(profile.total().sizes)},
                                 {"variables", std::move(variables)},
                                 {"controls", std::move(controls)},
                                 {"launches", std::move(launches)}}));
}

/// All but the first put the largest first.
void sort_rows(std::vector<RankRow>& rows, const Arguments& arguments) {
  using Measure = double (*)(const RankRow&);
  static const std::map<std::string, Measure> kMeasures{
      {"rank", [](const RankRow& row) { return -double(row.rank.value_or(0)); }},
      {"mpi_share", [](const RankRow& row) { return row.load.share().value_or(-1); }},
      {"compute", [](const RankRow& row) { return row.seconds_outside_mpi().value_or(-1); }},
      {"bytes", [](const RankRow& row) { return double(row.load.all_bytes()); }}};
  const auto measure = kMeasures.find(arguments.text("sort").value_or("rank"));
  if (measure == kMeasures.end()) arguments.reject("sort", "rank, mpi_share, compute or bytes");
  std::ranges::stable_sort(rows, std::greater{}, measure->second);
}

json::value imbalance_json(const std::optional<Imbalance>& imbalance) {
  if (!imbalance) return nullptr;
  return json::object{{"launch", imbalance->slowest.launch},
                      {"least", imbalance->least},
                      {"mean", imbalance->mean},
                      {"most", imbalance->most},
                      {"slowest_rank", *imbalance->slowest.rank},
                      {"slowest_host", imbalance->slowest.host},
                      {"wasted_share", imbalance->wasted_share()}};
}

Response get_ranks(MpiSource& source, const Arguments& arguments) {
  const bool by_host = is_by_host(arguments);
  const std::size_t limit = arguments.number("limit", 1, 200'000).value_or(4096);
  const std::size_t offset = arguments.number("offset", 0, UINT32_MAX).value_or(0);
  std::vector<RankRow> rows = source.ranks(arguments.job(), scope_in(arguments));
  const auto imbalance = imbalance_of(rows);
  if (by_host) rows = rows_by_host(rows);
  sort_rows(rows, arguments);

  json::array page;
  for (std::size_t i = offset; i < std::min(rows.size(), offset + limit); ++i) {
    const RankRow& row = rows[i];
    page.push_back(extended({{"rank", row.rank ? json::value(*row.rank) : nullptr},
                             {"ranks", row.ranks},
                             {"launch", row.rank ? to_json(row.launch) : nullptr},
                             {"host", row.host},
                             {"state", to_string(row.state)},
                             {"compute_seconds", to_json(row.seconds_outside_mpi())}},
                            load_json(row.load)));
  }
  return json_response({{"total", rows.size()},
                        {"rows", std::move(page)},
                        {"imbalance", imbalance_json(imbalance)}});
}

MatrixShape::Window window_in(const Arguments& arguments, std::string_view name) {
  MatrixShape::Window window;
  const auto text = arguments.text(name);
  if (!text) return window;
  const char* end = text->data() + text->size();
  auto read = std::from_chars(text->data(), end, window.first);
  window.last = window.first;
  if (read.ec == std::errc{} && *read.ptr == '-')
    read = std::from_chars(read.ptr + 1, end, window.last);
  if (read.ec != std::errc{} || read.ptr != end || window.last < window.first)
    arguments.reject(name, "a position or a range such as 0-63");
  return window;
}

Response get_matrix(MpiSource& source, const Arguments& arguments) {
  const MatrixShape shape{is_by_host(arguments), window_in(arguments, "senders"),
                          window_in(arguments, "receivers"),
                          arguments.number("most", 1, kMostRanks).value_or(kMostRanks)};
  const MpiScope scope = scope_in(arguments);
  const TrafficMatrix matrix =
      source.matrix(arguments.job(), {.launch = scope.launch, .during = scope.during}, shape);
  const auto end_json = [&](std::uint32_t position) {
    return shape.by_host ? to_json(matrix.hosts[position]) : json::value(position);
  };
  json::array edges;
  for (const auto& edge : matrix.edges) {
    edges.push_back(json::object{{"from", end_json(edge.from)},
                                 {"to", end_json(edge.to)},
                                 {"kind", to_string(edge.kind)},
                                 {"bytes", edge.bytes},
                                 {"basis", to_string(edge.basis)}});
  }
  return json_response({{"size", matrix.size},
                        {"block", matrix.block},
                        {"hosts", to_json(matrix.hosts)},
                        {"edges", std::move(edges)}});
}

json::array points_json(const Steps& steps,
                        const std::function<std::optional<double>(std::size_t)>& value_at) {
  json::array points;
  for (std::size_t step = 0; step < steps.count(); ++step) {
    points.push_back(json::array{to_json(steps.start_of(step)), to_json(value_at(step))});
  }
  return points;
}

Response get_series(MpiSource& source, const Arguments& arguments) {
  const auto function = arguments.line("function", 512);
  const MpiSeries series =
      source.series(arguments.job(), scope_in(arguments), arguments.duration("step"), function);
  json::object all;
  all["mpi_share"] =
      points_json(series.steps, [&](std::size_t step) { return series.sums[step].share(); });
  const auto add_rate = [&](const char* name, double MpiStep::* sum) {
    all[name] = points_json(series.steps,
                            [&](std::size_t step) { return series.sums[step].per_second(sum); });
  };
  add_rate("calls_per_second", &MpiStep::calls);
  add_rate("bytes_per_second", &MpiStep::bytes);
  if (!function) {
    add_rate("p2p_bytes_per_second", &MpiStep::p2p_bytes);
    add_rate("collective_bytes_per_second", &MpiStep::collective_bytes);
    add_rate("rma_bytes_per_second", &MpiStep::rma_bytes);
    add_rate("io_bytes_per_second", &MpiStep::io_bytes);
  }
  return json_response(
      {{"step", Seconds{series.steps.length}.count()}, {"series", std::move(all)}});
}

Response get_variables(MpiSource& source, const Arguments& arguments) {
  const VariableSeries series =
      source.variables(arguments.job(), scope_in(arguments), arguments.duration("step"));
  json::array variables;
  for (const auto& named : series.variables) {
    variables.push_back(json::object{{"name", named.first},
                                     {"cumulative", named.second.cumulative},
                                     {"points", points_json(series.steps, [&](std::size_t step) {
                                        return named.second.values[step];
                                      })}});
  }
  return json_response(
      {{"step", Seconds{series.steps.length}.count()}, {"variables", std::move(variables)}});
}

Response get_site_calls(MpiSource& source, const Arguments& arguments) {
  TimeRange range = arguments.range();
  if (!arguments.text("from"))
    range.from = std::max(Time{}, std::min(range.to, now()) - std::chrono::days{1});
  const SiteCalls site = source.site_calls(range, arguments.line("user", 512));
  json::array calls;
  for (const FunctionUse& use : site.functions) {
    calls.push_back(extended({{"function", use.function},
                              {"jobs", use.jobs},
                              {"count", use.count},
                              {"bytes", use.bytes},
                              {"seconds", use.seconds}},
                             kind_json(use.function)));
  }
  return json_response({{"jobs", site.jobs}, {"calls", std::move(calls)}});
}

}  // namespace

RouteList mpi_routes(MpiSource& source) {
  return {
      query("/jobs/{id}/mpi", source, get_profile),
      query("/jobs/{id}/mpi/ranks", source, get_ranks),
      query("/jobs/{id}/mpi/series", source, get_series),
      query("/jobs/{id}/mpi/variables", source, get_variables),
      query("/jobs/{id}/matrix", source, get_matrix),
      query("/mpi/calls", source, get_site_calls),
  };
}

}  // namespace weft::web
