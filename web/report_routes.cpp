#include "web/report_routes.h"

#include "web/json.h"

namespace weft::web {
namespace {

json::value seconds_json(std::optional<Seconds> time) {
  return time ? json::value(time->count()) : nullptr;
}

json::array culprits_json(const JobReport& report) {
  json::array culprits;
  for (const Culprit& culprit : report.judgement.culprits) {
    const auto known = report.culprits.find(culprit.job);
    const Job job = known == report.culprits.end() ? Job{} : known->second;
    culprits.push_back(extended(to_json(culprit.job),
                                {{"share", culprit.share},
                                 {"basis", to_string(culprit.basis)},
                                 {"name", null_if_empty(job.name)},
                                 {"user", null_if_empty(job.user)},
                                 {"indistinguishable", to_json(culprit.indistinguishable)}}));
  }
  return culprits;
}

json::object report_json(const JobReport& report) {
  json::array evidence;
  for (const Evidence& item : report.evidence) {
    evidence.push_back(json::object{{"kind", to_string(item.kind)},
                                    {"fabric", item.fabric},
                                    {"from", to_json(item.from)},
                                    {"to", to_json(item.to)},
                                    {"port", to_json(item.port)},
                                    {"message", item.message},
                                    {"jobs", to_json(item.jobs)},
                                    {"lost_seconds", seconds_json(item.lost)}});
  }
  json::array advice;
  for (const Advice& item : report.advice) {
    advice.push_back(json::object{
        {"kind", to_string(item.kind)}, {"message", item.message}, {"hosts", to_json(item.hosts)}});
  }
  json::object measures;
  for (const auto& [name, measure] : kMeasures) measures[name] = to_json(report.measures.*measure);
  const Job& job = report.job;
  const Judgement& judgement = report.judgement;
  const json::object lost{{"other_job", report.lost.other_job.count()},
                          {"own_pattern", report.lost.own_pattern.count()},
                          {"placement", report.lost.placement.count()},
                          {"faulty_link", report.lost.faulty_link.count()},
                          {"untraced", report.lost.untraced.count()}};
  return extended(to_json(job.key), {{"name", null_if_empty(job.name)},
                                     {"user", null_if_empty(job.user)},
                                     {"start", to_json(job.start)},
                                     {"end", to_json(job.end)},
                                     {"state", job.state},
                                     {"simulated", job.simulated},
                                     {"verdict", to_string(judgement.verdict)},
                                     {"summary", report.summary},
                                     {"missing", null_if_empty(judgement.missing)},
                                     {"slowdown", to_json(judgement.slowdown)},
                                     {"coverage", judgement.coverage},
                                     {"mpi_fraction", to_json(report.measures.mpi_fraction)},
                                     {"lost_seconds", lost},
                                     {"culprits", culprits_json(report)},
                                     {"evidence", std::move(evidence)},
                                     {"evidence_left_out", report.evidence_left_out},
                                     {"advice", std::move(advice)},
                                     {"measures", std::move(measures)}});
}

Response get_report(ReportSource& source, const Arguments& arguments) {
  return json_response(report_json(source.report(arguments.job(), arguments.veil())));
}

Response get_comparison(ReportSource& source, const Arguments& arguments) {
  const JobSelector other{.id = arguments.required("with"),
                          .cluster = arguments.text("with_cluster").value_or(""),
                          .attempt = arguments.number("with_attempt", 0, INT32_MAX)};
  const JobReport a = source.report(arguments.job(), arguments.veil());
  const JobReport b = source.report(other, arguments.veil());
  const Comparison comparison = source.compare(a, b);
  json::array reasons;
  for (const auto& [kind, message, time] : comparison.reasons) {
    reasons.push_back(
        json::object{{"kind", kind}, {"message", message}, {"seconds", seconds_json(time)}});
  }
  return json_response({{"a", report_json(a)},
                        {"b", report_json(b)},
                        {"summary", comparison.summary},
                        {"reasons", std::move(reasons)}});
}

}  // namespace

RouteList report_routes(ReportSource& source) {
  return {query("/jobs/{id}/report", source, get_report),
          query("/jobs/{id}/compare", source, get_comparison)};
}

}  // namespace weft::web
