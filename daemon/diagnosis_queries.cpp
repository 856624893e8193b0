#include "daemon/diagnosis_queries.h"

#include <fmt/core.h>

#include "analysis/port_shares.h"
#include "runtime/clock.h"
#include "storage/congestion_store.h"
#include "storage/share_store.h"

namespace weft::daemon {
namespace {

using namespace std::chrono_literals;
using storage::Connection;

/// Four hours' worth. A longer series is made from a sample.
constexpr std::size_t kMostSlices = 1440;

}  // namespace

Congestion DiagnosisQueries::congestion(const std::string& fabric, std::optional<Time> at) {
  Congestion present = watch_.congestion(fabric);
  // Up to the present, the latest pass is all that there is to know.
  if (!at || (present.at && *at >= *present.at && *at <= now() + 1min)) return present;
  flush_if_possible(watch_);
  return database_.transact(
      [&](Connection& sql) { return storage::congestion_at(sql, fabric, *at); });
}

std::vector<Episode> DiagnosisQueries::episodes(EpisodeSearch search,
                                                const std::optional<JobSelector>& job) {
  flush_if_possible(watch_);
  return database_.transact([&](Connection& sql) {
    if (job) {
      const auto found = storage::find_job(sql, *job);
      if (!found) throw web::HttpError(404, fmt::format("there is no job '{:.80}'", job->id));
      search.job = found->serial;
    }
    return storage::search_episodes(sql, search);
  });
}

void DiagnosisQueries::each_slice(const std::string& fabric, std::optional<PortId> port,
                                  TimeRange range,
                                  const std::function<void(const PortShares&)>& visit) {
  const auto visit_if_within = [&](const PortShares& slice) {
    if (slice.during.to > range.from && slice.during.from < range.to) visit(slice);
  };
  const std::vector<SharedSlice> recent = watch_.recent_shares(fabric);
  const Time stored_until = recent.empty() ? kLatestTime : recent.front()->during.from;
  if (range.from < stored_until) {
    for (const PortShares& slice : database_.transact([&](Connection& sql) {
           return storage::read_shares(sql, fabric, port, range, kMostSlices);
         })) {
      if (slice.during.to <= stored_until) visit_if_within(slice);
    }
  }
  for (const SharedSlice& slice : recent) visit_if_within(*slice);
}

void DiagnosisQueries::each_slice_of_minute(const std::string& fabric, std::optional<PortId> port,
                                            std::optional<Time> at,
                                            const std::function<void(const PortShares&)>& visit) {
  if (at)
    return each_slice(fabric, port, {std::max<Time>(*at - analysis::kRecent, Time{}), *at}, visit);
  for (const SharedSlice& slice : watch_.recent_shares(fabric)) {
    if (slice->during.to > now() - analysis::kRecent) visit(*slice);
  }
}

PortShares DiagnosisQueries::shares(const std::string& fabric, std::optional<Time> at) {
  const std::vector<SharedSlice> recent = watch_.recent_shares(fabric);
  const bool live = !recent.empty() && watch_.congestion(fabric).at;
  if (live && (!at || *at > recent.back()->during.from)) return *recent.back();
  PortShares found;
  if (at)
    each_slice(fabric, std::nullopt, {*at - 1ms, *at}, [&](const auto& slice) { found = slice; });
  return found;
}

JobSeries DiagnosisQueries::jobs_on_port(const std::string& fabric, PortId port, TimeRange range,
                                         Milliseconds step) {
  analysis::JobSeriesBuilder builder{port, range, step};
  each_slice(fabric, port, range, [&](const PortShares& slice) { builder.add(slice); });
  return builder.finish();
}

std::shared_ptr<const Attribution> DiagnosisQueries::with_estimates(const FabricView& view,
                                                                    std::optional<Time> at) {
  std::optional<PortShares> minute;
  const auto add = [&](const PortShares& slice) { minute = minute ? *minute + slice : slice; };
  const auto completed = [&] {
    return !minute ? view.attribution
                   : std::make_shared<const Attribution>(
                         analysis::with_estimates(*view.attribution, *minute, view.topology()));
  };
  if (at) {
    each_slice_of_minute(view.name, std::nullopt, at, add);
    return completed();
  }
  const std::vector<SharedSlice> recent = watch_.recent_shares(view.name);
  if (recent.empty()) return view.attribution;
  const std::lock_guard one_at_a_time{mutex_};
  Completed& cached = present_[view.name];
  if (cached.reported != view.attribution || cached.latest != recent.back()) {
    each_slice_of_minute(view.name, std::nullopt, at, add);
    cached = {view.attribution, recent.back(), completed()};
  }
  return cached.result;
}

FabricView DiagnosedFabrics::view(const std::string& fabric, std::optional<Time> at,
                                  web::Detail detail) {
  FabricView view = FabricQueries::view(fabric, at, detail);
  if (view.attribution) view.attribution = diagnosis_.with_estimates(view, at);
  return view;
}

std::map<JobKey, std::vector<JobKey>> DiagnosedFabrics::lookalikes(const std::string& fabric,
                                                                   PortId port,
                                                                   std::optional<Time> at) {
  std::map<JobKey, std::vector<JobKey>> found;
  diagnosis_.each_slice_of_minute(fabric, port, at, [&](const PortShares& slice) {
    for (const PortShares::Entry& entry : analysis::entries_of(slice, port)) {
      if (entry.job < slice.jobs.size())
        analysis::add_lookalikes(found[slice.jobs[entry.job].key], slice, entry.job);
    }
  });
  return found;
}

}  // namespace weft::daemon
