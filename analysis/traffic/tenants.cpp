#include "analysis/traffic/tenants.h"

#include <algorithm>
#include <map>

#include "analysis/traffic/report_owners.h"

namespace weft::analysis {
namespace {

struct Draft {
  const Job* listed = nullptr;
  TimeRange life;
  std::vector<const NodeReport*> reports;
};

using Drafts = std::map<JobKey, Draft>;

bool is_running(const NodeReport& report) {
  return std::ranges::count(report.ranks, RankState::kRunning, &RankActivity::state) > 0;
}

Drafts draft(std::span<const std::shared_ptr<const Job>> jobs,
             std::span<const SharedReport> reports) {
  Drafts drafts;
  const ReportOwners owners{jobs};
  for (const auto& job : jobs) {
    drafts[job->key] = {job.get(), {job->start, job->end.value_or(kLatestTime)}};
  }
  for (const SharedReport& report : reports) {
    const TimeRange seen{report->period.from,
                         is_running(*report) ? kLatestTime : report->period.to};
    Draft& job = drafts.try_emplace(owners.key_for(*report), Draft{.life = seen}).first->second;
    job.reports.push_back(report.get());
    if (job.listed == nullptr)
      job.life = {std::min(job.life.from, seen.from), std::max(job.life.to, seen.to)};
  }
  return drafts;
}

std::vector<Tenant::Seat> seats_of(const Tenant& tenant, const Job* listed,
                                   const HostDirectory& hosts) {
  std::vector<Tenant::Seat> seats;
  const auto seat = [&](const std::string& host, bool has_agent) {
    std::uint32_t rail = 0;
    for (const PortIndex port : hosts.rails(host)) seats.push_back({port, rail++, has_agent});
  };
  for (const NodeReport* report : tenant.reports) seat(report->host, true);
  if (listed != nullptr) {
    for (const std::string& host : listed->hosts) seat(host, false);
  }
  std::ranges::stable_sort(seats, {}, &Tenant::Seat::port);
  seats.erase(std::ranges::unique(seats, {}, &Tenant::Seat::port).begin(), seats.end());
  return seats;
}

/// One job that follows another within an interval does not share the host with it.
void note_lookalikes(std::vector<Tenant>& tenants, Seconds interval) {
  std::unordered_map<PortIndex, std::vector<JobIndex>> unwatched;
  for (JobIndex job = 0; job < tenants.size(); ++job) {
    for (const Tenant::Seat& seat : tenants[job].seats) {
      if (seat.has_agent || seat.rail > 0) continue;
      std::vector<JobIndex>& others = unwatched[seat.port];
      for (const JobIndex other : others) {
        if (tenants[job].present + tenants[other].present <= interval) continue;
        tenants[job].lookalikes.push_back(other);
        tenants[other].lookalikes.push_back(job);
      }
      others.push_back(job);
    }
  }
  for (Tenant& tenant : tenants) {
    auto& others = tenant.lookalikes;
    std::ranges::sort(others);
    others.erase(std::ranges::unique(others).begin(), others.end());
  }
}

}  // namespace

std::vector<Tenant> find_tenants(const HostDirectory& hosts, TimeRange interval,
                                 std::span<const std::shared_ptr<const Job>> jobs,
                                 std::span<const SharedReport> reports) {
  std::vector<Tenant> tenants;
  for (auto& [key, job] : draft(jobs, reports)) {
    Tenant tenant{key, std::min(job.life.to, interval.to) - std::max(job.life.from, interval.from)};
    if (tenant.present <= Seconds{}) continue;
    std::erase_if(job.reports, [&](const NodeReport* report) {
      return report->period.to <= interval.from && !is_running(*report);
    });
    tenant.reports = std::move(job.reports);
    tenant.seats = seats_of(tenant, job.listed, hosts);
    if (!tenant.seats.empty()) tenants.push_back(std::move(tenant));
  }
  note_lookalikes(tenants, interval.length());
  return tenants;
}

}  // namespace weft::analysis
