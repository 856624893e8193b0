#include "daemon/health_queries.h"

#include <algorithm>

#include "analysis/attribution.h"
#include "analysis/cables.h"
#include "analysis/impact.h"
#include "storage/event_store.h"
#include "storage/fabric_store.h"
#include "storage/job_store.h"

namespace weft::daemon {
namespace {

using storage::Connection;

/// As good as all, and still a bound.
constexpr std::uint32_t kMostRows = 200'000;

}  // namespace

std::vector<Event> HealthQueries::events(const EventSearch& search) {
  flush_if_possible(health_);
  return database_.transact([&](Connection& sql) { return storage::search_events(sql, search); });
}

std::vector<SuspectCable> HealthQueries::cables(const FabricView& view, TimeRange during) {
  const auto& kinds = analysis::kCableEventKinds;
  auto cables = analysis::rank_cables(view, events({.during = during,
                                                    .fabric = view.name,
                                                    .kinds = {kinds.begin(), kinds.end()},
                                                    .limit = kMostRows}));
  database_.transact([&](Connection& sql) {
    auto jobs = storage::link_jobs_since(sql, view.name, during.from);
    for (SuspectCable& cable : cables) {
      auto& crossed = jobs[cable.a.port];
      if (cable.up) {
        crossed.merge(analysis::jobs_on_link(*view.attribution, view.topology(),
                                             *view.topology().index_of(cable.a.port)));
      }
      cable.jobs.assign(crossed.begin(), crossed.end());
      for (CableEnd* end : {&cable.a, &cable.b}) {
        if (!end->name.empty()) continue;
        const auto spells = storage::port_spells(sql, view.name, end->port, {during.to, during.to});
        end->name = display_name(spells.empty() ? Node{end->port.guid} : spells.back().node,
                                 *live_.naming());
      }
    }
  });
  return cables;
}

Impact HealthQueries::impact(const FabricView& view, std::span<const PortIndex> ports, Time at) {
  const auto stored =
      database_.transact([&](Connection& sql) { return storage::jobs_during(sql, {at, at}); });
  std::vector<Job> running;
  std::ranges::transform(stored, std::back_inserter(running), &storage::StoredJob::job);
  return analysis::impact_of(view, ports, running);
}

}  // namespace weft::daemon
