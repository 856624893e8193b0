#include "model/job_vitals.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace weft {
namespace {

std::optional<double> per_watched_second(const JobVitals& job, double amount) {
  if (job.latest.watched <= Seconds{}) return std::nullopt;
  return amount / job.latest.watched.count();
}

template <Seconds Losses::* kCause>
std::optional<double> slowdown_by(const JobVitals& job) {
  return per_watched_second(job, (job.latest.lost.*kCause).count());
}

std::optional<double> slowdown(const JobVitals& job) {
  return per_watched_second(job, job.latest.lost.total().count());
}

std::optional<double> inflicted(const JobVitals& job) {
  return per_watched_second(job, job.latest.inflicted.count());
}

std::optional<double> xmit_rate(const JobVitals& job) {
  return per_watched_second(job, std::reduce(job.latest.bytes.begin(), job.latest.bytes.end()));
}

std::optional<double> mpi_fraction(const JobVitals& job) {
  Seconds inside{};
  Seconds elapsed{};
  for (const auto& report : job.reports) {
    for (const RankActivity& rank : report->ranks) {
      inside += std::min(time_in_mpi(rank), rank.elapsed);
      elapsed += rank.elapsed;
    }
  }
  return elapsed > Seconds{} ? std::optional{inside / elapsed} : std::nullopt;
}

}  // namespace

JobTally& JobTally::operator+=(const JobTally& more) {
  watched += more.watched;
  lost += more.lost;
  inflicted += more.inflicted;
  std::ranges::transform(bytes, more.bytes, bytes.begin(), std::plus{});
  return *this;
}

std::string JobVitals::user() const {
  if (listed) return listed->user;
  return reports.empty() ? "" : reports.front()->user;
}

std::string JobVitals::name() const {
  if (listed) return listed->name;
  return reports.empty() ? "" : reports.front()->program;
}

std::vector<std::string> JobVitals::hosts() const {
  if (listed) return listed->hosts;
  std::set<std::string> reporting;
  for (const auto& report : reports) reporting.insert(report->host);
  return {reporting.begin(), reporting.end()};
}

const std::array<JobMetric, 8> kJobMetrics{{
    {"slowdown", true, slowdown},
    {"slowdown_other_job", true, slowdown_by<&Losses::other_job>},
    {"slowdown_own_pattern", true, slowdown_by<&Losses::own_pattern>},
    {"slowdown_placement", true, slowdown_by<&Losses::placement>},
    {"slowdown_faulty_link", true, slowdown_by<&Losses::faulty_link>},
    {"inflicted_slowdown", false, inflicted},
    {"xmit_bytes_per_second", false, xmit_rate},
    {"mpi_fraction", true, mpi_fraction},
}};

const JobMetric* find_job_metric(std::string_view name) {
  const auto* found = std::ranges::find(kJobMetrics, name, &JobMetric::name);
  return found == kJobMetrics.end() ? nullptr : found;
}

}  // namespace weft
