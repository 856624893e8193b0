#include "web/history_routes.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/csv.h"
#include "web/history_arguments.h"
#include "web/json.h"

namespace weft::web {
namespace {

/// `rows` are objects with these fields. Null is an empty cell.
Response csv_response(std::initializer_list<std::string_view> columns, const json::array& rows) {
  std::string text = fmt::format("{}\n", fmt::join(columns, ","));
  for (const json::value& row : rows) {
    for (const std::string_view column : columns) {
      const json::value& cell = row.at(column);
      if (cell.is_string()) text += csv_cell(cell.get_string());
      if (cell.is_number()) text += fmt::to_string(cell.to_number<double>());
      text += ',';
    }
    text.back() = '\n';
  }
  return {.content_type = "text/csv; charset=utf-8", .body = std::move(text)};
}

json::object grounds_json(const Arguments& arguments, const Grounds& grounds) {
  const bool empty = grounds.range.length() == Milliseconds{};
  return {{"metric", metric_name(arguments)},
          {"from", empty ? nullptr : to_json(grounds.range.from)},
          {"to", empty ? nullptr : to_json(grounds.range.to)},
          {"resolution", to_string(grounds.resolution)},
          {"corrupt_blocks", grounds.corrupt_blocks}};
}

json::object summary_json(const Summary& summary, Metric metric, std::size_t ports,
                          TimeRange range) {
  const double covered = summary.covered_seconds();
  if (covered == 0)
    return {{"mean", nullptr}, {"peak", nullptr}, {"total", nullptr}, {"coverage", 0}};
  const double possible = Seconds{range.length()}.count() * static_cast<double>(ports);
  return {{"mean", summary.mean(metric)},
          {"peak", summary.peak()},
          {"total", metric.is_fraction() ? nullptr : to_json(summary.total())},
          {"coverage", std::min(1.0, covered / possible)}};
}

Response series_csv(const Series& series) {
  json::array rows;
  for (const auto& [at, value, peak, coverage] : series.points) {
    rows.push_back(json::object{{"time", to_rfc3339(at)},
                                {"value", to_json(value)},
                                {"peak", to_json(peak)},
                                {"coverage", coverage}});
  }
  return csv_response({"time", "value", "peak", "coverage"}, rows);
}

Response get_series(HistorySource& history, const Arguments& arguments) {
  const bool as_csv = wants_csv(arguments);
  const Series series = history.series(history_query(arguments), step_choice(arguments));
  if (as_csv) return series_csv(series);
  json::array points;
  json::array peaks;
  json::array coverage;
  for (const SeriesPoint& point : series.points) {
    points.push_back(json::array{to_json(point.at), to_json(point.value)});
    peaks.push_back(to_json(point.peak));
    coverage.emplace_back(point.coverage);
  }
  json::object reply = grounds_json(arguments, series.grounds);
  reply["step"] = Seconds{series.step}.count();
  reply["ports"] = series.ports;
  reply["points"] = std::move(points);
  reply["peaks"] = std::move(peaks);
  reply["coverage"] = std::move(coverage);
  return json_response(reply);
}

Response get_top(HistorySource& history, const Arguments& arguments) {
  const bool as_csv = wants_csv(arguments);
  const HistoryQuery query = history_query(arguments);
  const Ranking ranking = history.top(query, top_choice(arguments));
  json::array rows;
  for (const Ranking::Row& row : ranking.rows) {
    rows.push_back(
        extended({{"guid", row.guid ? to_json(to_string(*row.guid)) : nullptr},
                  {"port", row.port ? json::value(*row.port) : nullptr},
                  {"name", row.name},
                  {"host", null_if_empty(row.host)}},
                 summary_json(row.summary, query.metric, row.ports, ranking.grounds.range)));
  }
  if (as_csv) {
    return csv_response({"guid", "port", "name", "host", "mean", "peak", "total", "coverage"},
                        rows);
  }
  json::object reply = grounds_json(arguments, ranking.grounds);
  reply["top"] = std::move(rows);
  return json_response(reply);
}

Response get_percentiles(HistorySource& history, const Arguments& arguments) {
  const bool as_csv = wants_csv(arguments);
  const std::vector<double> wanted = percents(arguments);
  const HistoryQuery query = history_query(arguments);
  const Spread spread = history.spread(query);
  json::array rows;
  for (const double percent : wanted) {
    rows.push_back(json::object{{"percent", percent},
                                {"value", to_json(spread.distribution.quantile(percent / 100))}});
  }
  if (as_csv) return csv_response({"percent", "value"}, rows);
  json::object reply =
      extended(grounds_json(arguments, spread.grounds),
               summary_json(spread.summary, query.metric, spread.ports, spread.grounds.range));
  reply["ports"] = spread.ports;
  reply["percentiles"] = std::move(rows);
  return json_response(reply);
}

Response get_depth(HistorySource& history, const Arguments& arguments) {
  const Depth depth =
      history.depth(arguments.required("fabric"), arguments.time("at").value_or(kLatestTime));
  std::optional<Time> from;
  std::optional<Time> to;
  json::object reply;
  for (const Resolution resolution : kResolutions) {
    const auto& kept = depth[std::size_t(resolution)];
    reply[fmt::format("{}_from", to_string(resolution))] = kept ? to_json(kept->from) : nullptr;
    if (!kept) continue;
    // A window may begin before, and end after, the finer data that it holds.
    if (!from || kept->from + window_length(resolution) <= *from) from = kept->from;
    if (!to) to = kept->to;
  }
  return json_response(extended({{"from", to_json(from)}, {"to", to_json(to)}}, reply));
}

}  // namespace

RouteList history_routes(HistorySource& history) {
  return {
      query("/fabrics/{fabric}/ports/{guid}/{port}/series", history, get_series),
      query("/fabrics/{fabric}/series", history, get_series),
      query("/fabrics/{fabric}/top", history, get_top),
      query("/fabrics/{fabric}/percentiles", history, get_percentiles),
      query("/fabrics/{fabric}/history", history, get_depth),
  };
}

}  // namespace weft::web
