#include <algorithm>

#include "web/metrics/readout.h"

namespace weft::web {
namespace {

struct ShownJob {
  const std::string* fabric;
  const JobVitals* vitals;
  std::size_t hosts;
};

/// By size, which does not change from one scrape to the next as traffic would.
std::vector<ShownJob> largest_jobs(const Readout& readout, std::size_t most) {
  std::vector<ShownJob> shown;
  for (const FabricReadout& fabric : readout.fabrics) {
    if (!fabric.census) continue;
    std::vector<ShownJob> jobs;
    jobs.reserve(fabric.census->jobs.size());
    for (const JobVitals& job : fabric.census->jobs)
      jobs.push_back({&fabric.view.name, &job, job.hosts().size()});
    std::ranges::stable_sort(jobs, std::greater{}, &ShownJob::hosts);
    jobs.resize(std::min(most, jobs.size()));
    shown.insert(shown.end(), jobs.begin(), jobs.end());
  }
  return shown;
}

/// The id is `job_id`, since Prometheus has its own use for `job`.
SeriesSink::LabelSet labels_of(const ShownJob& job, SeriesSink& out, SeriesSink::Tags more = {}) {
  const JobKey& key = job.vitals->key;
  const std::string attempt = std::to_string(key.attempt);
  std::vector<SeriesSink::Tag> tags{
      {"fabric", *job.fabric}, {"cluster", key.cluster}, {"job_id", key.id}, {"attempt", attempt}};
  for (const SeriesSink::Tag& tag : more) tags.push_back(tag);
  return out.encode(tags);
}

void write_counts(const Readout& readout, std::size_t most, SeriesSink& out) {
  const auto write = [&](const char* name, const char* help, std::size_t beyond) {
    out.gauges(name, help);
    for (const FabricReadout& fabric : readout.fabrics) {
      if (!fabric.census) continue;
      const std::size_t jobs = fabric.census->jobs.size();
      out.add(out.labels({{"fabric", fabric.view.name}}), jobs - std::min(jobs, beyond));
    }
  };
  write("weft_jobs_running", "Jobs with a host on the fabric.", 0);
  write("weft_jobs_omitted", "Those of them that have no series of their own.", most);
}

void write_totals(std::span<const ShownJob> jobs, SeriesSink& out) {
  out.counters("weft_job_xmit_bytes_total", "Bytes that entered the fabric for the job.");
  for (const ShownJob& job : jobs) {
    const auto& bytes = job.vitals->total.bytes;
    for (std::size_t basis = 0; basis < bytes.size(); ++basis) {
      if (Basis(basis) != Basis::kImported || bytes[basis] > 0)
        out.add(labels_of(job, out, {{"basis", to_string(Basis(basis))}}), bytes[basis]);
    }
  }
  out.counters("weft_job_watched_seconds_total", "Time for which the job was diagnosed.");
  for (const ShownJob& job : jobs) out.add(labels_of(job, out), job.vitals->total.watched.count());
  out.counters("weft_job_lost_seconds_total", "Time that the network cost the job.");
  for (const ShownJob& job : jobs) {
    for (const auto& [cause, lost] : kLossCauses)
      out.add(labels_of(job, out, {{"cause", cause}}), (job.vitals->total.lost.*lost).count());
  }
  out.counters("weft_job_inflicted_seconds_total", "Time that the job cost other jobs.");
  for (const ShownJob& job : jobs)
    out.add(labels_of(job, out), job.vitals->total.inflicted.count());
}

}  // namespace

void write_job_metrics(const Readout& readout, const MetricChoice& choice, SeriesSink& out) {
  write_counts(readout, choice.most_jobs, out);
  std::vector<ShownJob> jobs = largest_jobs(readout, choice.most_jobs);

  out.gauges("weft_job_info", "Names a running job.");
  for (const ShownJob& job : jobs) {
    const Job* listed = job.vitals->listed.get();
    out.add(labels_of(job, out,
                      {{"name", job.vitals->name()},
                       {"user", job.vitals->user()},
                       {"account", listed != nullptr ? listed->account : ""},
                       {"partition", listed != nullptr ? listed->partition : ""}}),
            1);
  }
  out.gauges("weft_job_hosts", "The hosts that it runs on.");
  for (const ShownJob& job : jobs) out.add(labels_of(job, out), job.hosts);

  const auto write = [&](const char* name, const char* help, std::string_view metric) {
    out.gauges(name, help);
    for (const ShownJob& job : jobs)
      out.add(labels_of(job, out), find_job_metric(metric)->of(*job.vitals));
  };
  write("weft_job_slowdown_ratio", "The part of its throughput that it is losing.", "slowdown");
  write("weft_job_mpi_ratio", "The part of their time that its ranks are in MPI.", "mpi_fraction");

  std::erase_if(jobs, [](const ShownJob& job) { return job.vitals->total.watched == Seconds{}; });
  write_totals(jobs, out);
}

}  // namespace weft::web
