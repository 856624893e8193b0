#include "daemon/gpu_queries.h"

#include <fmt/core.h>

#include "analysis/gpu/picture.h"
#include "storage/gpu_store.h"
#include "web/http.h"

namespace weft::daemon {
namespace {

std::vector<gpu::HostActivity> activities_of(storage::Database& database,
                                             const JobSelector& selector,
                                             std::optional<gpu::Source> only) {
  return database.transact([&](storage::Connection& sql) {
    const auto found = storage::find_job(sql, selector);
    if (!found) throw web::HttpError(404, fmt::format("there is no job '{:.80}'", selector.id));
    auto activities = storage::gpu_totals(sql, found->serial);
    gpu::settle_hosts(activities, found->job.hosts);
    std::erase_if(activities,
                  [&](const auto& one) { return only && one.activity.source != *only; });
    return activities;
  });
}

}  // namespace

gpu::Picture GpuQueries::picture(const JobSelector& job, std::optional<gpu::Source> only,
                                 const gpu::Selection& selection) {
  return gpu::picture_of(activities_of(database_, job, only), selection);
}

gpu::Origins GpuQueries::origins(const JobSelector& job, std::optional<gpu::Source> only,
                                 const gpu::Pair& pair) {
  return gpu::origins_of(activities_of(database_, job, only), pair);
}

Batch with_network_reports(Batch batch) {
  const std::size_t sent = batch.records.size();
  for (std::size_t i = 0; i < sent; ++i) {
    const auto* report = std::get_if<GpuReport>(&batch.records[i]);
    if (auto network = report != nullptr ? network_report(*report) : std::nullopt) {
      batch.records.emplace_back(std::move(*network));
    }
  }
  return batch;
}

}  // namespace weft::daemon
