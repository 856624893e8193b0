#include "storage/gpu_store.h"

#include <algorithm>

#include "model/gpu/packing.h"
#include "model/gpu/picture.h"
#include "runtime/compression.h"
#include "runtime/log.h"

namespace weft::storage {
namespace {

std::optional<gpu::Activity> activity_in(const Field& field) {
  constexpr std::size_t kLargestUnpacked = std::size_t{256} << 20;
  try {
    return gpu::unpack(decompress(field.bytes(), kLargestUnpacked));
  } catch (const std::runtime_error& cause) {
    log::error("passing over corrupt GPU totals: {}", cause.what());
    return std::nullopt;
  }
}

JobSerial job_of_import(Connection& sql, const GpuReport& report) {
  if (const auto known = find_job(sql, {report.job.id, report.job.cluster})) return known->serial;
  const JobEvent whole_story{.kind = JobEvent::Kind::kEnded,
                             .at = report.period.to,
                             .key = report.job,
                             .name = report.program,
                             .state = "unknown",
                             .began = report.period.from};
  return update_job(sql, whole_story).serial;
}

JobSerial job_of_live(Connection& sql, const GpuReport& report) {
  // Nearly every report only continues a job, and thousands of hosts must not queue for its lock.
  const auto known = find_job(sql, {report.job.id, report.job.cluster, report.job.attempt});
  if (known && !known->job.end && known->job.uid == report.uid &&
      known->job.start <= report.period.from &&
      std::ranges::binary_search(known->job.hosts, report.host)) {
    return known->serial;
  }
  return update_job(sql, UsageReport{.job = report.job,
                                     .host = report.host,
                                     .uid = report.uid,
                                     .user = report.user,
                                     .program = report.program,
                                     .period = report.period,
                                     .simulated = report.simulated})
      .serial;
}

gpu::Activity total_with(Connection& sql, JobSerial job, const GpuReport& report) {
  const std::string source{to_string(report.activity->source)};
  // A row lock would not do: there may be no row yet.
  sql.query("SELECT pg_advisory_xact_lock(hashtext('weft gpu ' || $1), hashtext($2))",
            {job, report.host});
  const Rows earlier = sql.query(
      "SELECT activity FROM gpu_totals WHERE job = $1 AND source = $2 AND host = $3 AND digest = "
      "''",
      {job, source, report.host});
  const gpu::Activity blank{.source = report.activity->source};
  gpu::Activity total = earlier.empty() ? blank : activity_in(earlier[0][0]).value_or(blank);
  accumulate(total, *report.activity);
  return total;
}

}  // namespace

void store_gpu_report(Connection& sql, const GpuReport& report) {
  const gpu::Activity& activity = *report.activity;
  const bool imported = is_imported(activity.source);
  const JobSerial job = imported ? job_of_import(sql, report) : job_of_live(sql, report);
  const std::string packed = imported ? pack(activity) : pack(total_with(sql, job, report));
  sql.query(
      "INSERT INTO gpu_totals VALUES ($1, $2, $3, $4, $5, $6)"
      " ON CONFLICT (job, source, host, digest) DO UPDATE SET activity = $6",
      {job, std::string{to_string(activity.source)}, report.host, activity.digest, report.simulated,
       Bytes{compress(packed)}});
}

std::vector<gpu::HostActivity> gpu_totals(Connection& sql, JobSerial job) {
  std::vector<gpu::HostActivity> totals;
  for (const Row& row : sql.query("SELECT host, simulated, activity FROM gpu_totals WHERE job = $1"
                                  " ORDER BY digest, source, host",
                                  {job})) {
    if (auto activity = activity_in(row[2])) {
      totals.push_back({row[0].text(), row[1].boolean(), std::move(*activity)});
    }
  }
  return totals;
}

}  // namespace weft::storage
