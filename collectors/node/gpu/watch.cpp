#include "collectors/node/gpu/watch.h"

#include <set>
#include <utility>

#include "collectors/node/gpu/nvml.h"
#include "collectors/node/user_name.h"
#include "runtime/clock.h"
#include "runtime/failure.h"
#include "runtime/log.h"
#include "runtime/pause.h"

namespace weft::node {
namespace {

/// Empty across a reset.
std::optional<std::uint64_t> increase(std::optional<std::uint64_t> before,
                                      std::optional<std::uint64_t> after) {
  return before && after && *after >= *before ? std::optional{*after - *before} : std::nullopt;
}

/// Turns the GPUs' totals into what each job's GPUs have done since the last look.
class GpuMeter {
 public:
  GpuMeter(const Nvml& nvml, const ProcessTable& processes) : nvml_(nvml), processes_(processes) {}

  std::map<JobClaim, gpu::Activity> look(Seconds elapsed) {
    std::map<JobClaim, gpu::Activity> jobs;
    for (const gpu::Device& device : nvml_.devices()) {
      const Reading latest{nvml_.counters(device.key), users_of(device.key)};
      const auto [entry, is_first] = readings_.try_emplace(device.key, latest);
      const Reading before = std::exchange(entry->second, latest);
      // A job that has ended since the last look is still owed its last bytes.
      std::set<JobClaim> users = before.users;
      users.insert(latest.users.begin(), latest.users.end());
      if (is_first || users.empty()) continue;
      gpu::Device row = change(device, before.counters, latest.counters, elapsed);
      row.shared = users.size() > 1;
      for (const JobClaim& user : users) jobs[user].devices.push_back(row);
    }
    std::set<JobClaim> present;
    for (auto& [claim, activity] : jobs) {
      activity.source = gpu::Source::kNvml;
      if (!told_of_links_.contains(claim)) activity.links = nvml_.links();
      present.insert(claim);
    }
    told_of_links_ = std::move(present);
    return jobs;
  }

 private:
  struct Reading {
    Nvml::Counters counters;
    std::set<JobClaim> users;
  };

  std::set<JobClaim> users_of(gpu::Memory gpu) const {
    std::set<JobClaim> users;
    for (const pid_t pid : nvml_.processes(gpu)) {
      if (auto claim = processes_.claim_of(pid, std::nullopt)) users.insert(std::move(*claim));
    }
    return users;
  }

  gpu::Device change(gpu::Device row, const Nvml::Counters& before, const Nvml::Counters& after,
                     Seconds elapsed) const {
    row.nvlink_sent = increase(before.nvlink_sent, after.nvlink_sent);
    row.nvlink_received = increase(before.nvlink_received, after.nvlink_received);
    row.nvlink_errors = increase(before.nvlink_errors, after.nvlink_errors);
    row.pcie_errors = increase(before.pcie_errors, after.pcie_errors);
    row.pcie_sent = increase(before.pcie_sent, after.pcie_sent);
    row.pcie_received = increase(before.pcie_received, after.pcie_received);
    if (const auto rates = after.pcie_sent ? std::nullopt : nvml_.pcie_rates(row.key)) {
      row.pcie_sent = static_cast<std::uint64_t>(rates->sent * elapsed.count());
      row.pcie_received = static_cast<std::uint64_t>(rates->received * elapsed.count());
      row.pcie_estimated = true;
    }
    return row;
  }

  const Nvml& nvml_;
  const ProcessTable& processes_;
  std::map<gpu::Memory, Reading> readings_;
  std::set<JobClaim> told_of_links_;
};

}  // namespace

GpuWatch::GpuWatch(std::string library, HostWatch::Settings settings,
                   std::function<void(std::vector<Record>)> ship)
    : library_(std::move(library)), settings_(std::move(settings)), ship_(std::move(ship)) {
  if (!library_.empty()) thread_ = std::jthread{[this](const std::stop_token& stop) { run(stop); }};
}

std::optional<std::int32_t> GpuWatch::number_of(const std::string& uuid) const {
  const std::lock_guard lock{mutex_};
  const auto found = numbers_.find(uuid);
  return found == numbers_.end() ? std::nullopt : std::optional{found->second};
}

/// The driver may load after weft-node has started.
void GpuWatch::run(const std::stop_token& stop) {
  do {
    try {
      return watch(stop);
    } catch (const Unavailable& cause) {
      log::debug("no GPU counters: {}", cause.what());
    }
  } while (pause_for(std::chrono::minutes{1}, stop));
}

void GpuWatch::watch(const std::stop_token& stop) {
  const Nvml nvml{library_};
  {
    const std::lock_guard lock{mutex_};
    for (const gpu::Device& device : nvml.devices()) numbers_[device.uuid] = device.key;
  }
  const ProcessTable processes{settings_.proc, settings_.node};
  GpuMeter meter{nvml, processes};
  meter.look({});
  log::info("NVML shows {} GPU{}", nvml.devices().size(), nvml.devices().size() == 1 ? "" : "s");
  Time last_look = now();
  for (bool goes_on = true; goes_on;) {
    goes_on = pause_for(std::chrono::ceil<Milliseconds>(settings_.interval), stop);
    const TimeRange period{last_look, std::max(now(), last_look + Milliseconds{1})};
    last_look = period.to;
    std::vector<Record> records;
    for (auto& [claim, activity] : meter.look(period.length())) {
      records.emplace_back(
          GpuReport{.job = claim.job,
                    .host = settings_.node.host,
                    .uid = claim.uid,
                    .user = user_name(claim.uid),
                    .period = period,
                    .activity = std::make_shared<const gpu::Activity>(std::move(activity))});
    }
    if (!records.empty()) ship_(std::move(records));
  }
}

}  // namespace weft::node
