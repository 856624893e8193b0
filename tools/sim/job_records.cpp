#include "tools/sim/job_records.h"

#include <algorithm>
#include <set>
#include <utility>

#include "tools/sim/gpu_work.h"

namespace weft::sim {
namespace {

constexpr std::chrono::seconds kReportPeriod{2};

}  // namespace

JobRecords::JobRecords(Traffic& traffic, Time epoch)
    : traffic_(traffic), epoch_(epoch), reported_(traffic_.streams().size()) {
  const auto streams = traffic_.streams();
  const auto& workloads = traffic_.scenario().workloads;
  std::set<std::uint64_t> ids;
  for (std::size_t index = 0; index < workloads.size(); ++index) {
    if (!workloads[index].job) continue;
    ids.insert(workloads[index].job->id);
    JobState& job = jobs_.emplace_back(JobState{.workload = index});
    for (std::size_t part = 0; part < workloads.size(); ++part) {
      if (part != index && workloads[part].owner != workloads[index].job->id) continue;
      for (const auto& stream :
           std::ranges::equal_range(streams, part, {}, &Traffic::Stream::workload)) {
        job.streams.push_back(static_cast<std::size_t>(&stream - streams.data()));
      }
    }
  }
  if (!ids.empty()) id_stride_ = *ids.rbegin() - *ids.begin() + 1;
}

std::vector<Record> JobRecords::advance_to(Elapsed moment) {
  for (; next_step_ <= moment; next_step_ += kStep) {
    const Elapsed now = next_step_;
    traffic_.advance_to(now);
    for (JobState& job : jobs_) {
      const auto run = workload_of(job).run_at(now);
      if (run == job.run) {
        if (run && now - job.reported_until >= kReportPeriod) {
          add_reports(job, now, RankState::kRunning);
        }
        continue;
      }
      if (job.run) {
        add_reports(job, now, RankState::kFinished);
        add_event(job, now, "completed");
      }
      job.run = run;
      job.reported_until = now;
      if (run) add_event(job, now, "");
    }
  }
  return std::exchange(due_, {});
}

std::vector<Record> JobRecords::finish(Elapsed moment) {
  due_ = advance_to(moment);
  traffic_.advance_to(moment);
  for (JobState& job : jobs_) {
    if (!job.run) continue;
    add_reports(job, moment, RankState::kFinished);
    add_event(job, moment, "cancelled");
    job.run.reset();
  }
  return std::exchange(due_, {});
}

const Workload& JobRecords::workload_of(const JobState& job) const {
  return traffic_.scenario().workloads[job.workload];
}

JobKey JobRecords::key_of(const JobState& job) const {
  return {.cluster = "sim", .id = std::to_string(workload_of(job).job->id + *job.run * id_stride_)};
}

Time JobRecords::time_of(Elapsed moment) const {
  return epoch_ + std::chrono::floor<Milliseconds>(moment);
}

void JobRecords::add_event(const JobState& job, Elapsed moment, std::string end_state) {
  const Workload& workload = workload_of(job);
  const bool ended = !end_state.empty();
  due_.emplace_back(JobEvent{.kind = ended ? JobEvent::Kind::kEnded : JobEvent::Kind::kStarted,
                             .at = time_of(moment),
                             .key = key_of(job),
                             .name = workload.job->name,
                             .user = workload.job->user,
                             .hosts = workload.hosts,
                             .state = std::move(end_state),
                             .state_confirmed = ended,
                             .simulated = true});
}

std::vector<RankWork> JobRecords::take_work(const JobState& job) {
  const Workload& workload = workload_of(job);
  const std::uint64_t message_bytes = workload.job->message_bytes;
  std::vector<RankWork> ranks(workload.hosts.size());
  for (const std::size_t i : job.streams) {
    const Traffic::Stream& stream = traffic_.streams()[i];
    const Reported total{static_cast<std::uint64_t>(traffic_.bytes_delivered(i)),
                         traffic_.bytes_wanted(i)};
    const Reported before = std::exchange(reported_[i], total);
    const std::uint64_t bytes = total.delivered - before.delivered;
    if (stream.workload != job.workload) {
      const bool reads = stream.from >= ranks.size();
      LustreIo& io = ranks[reads ? stream.to : stream.from].storage;
      (reads ? io.read_bytes : io.written_bytes) += bytes;
      continue;
    }
    RankWork& sender = ranks[stream.from];
    sender.wanted += total.wanted - before.wanted;
    if (bytes == 0) continue;
    if (sender.peers.empty() || sender.peers.back().peer != stream.to) {
      sender.peers.push_back({.peer = stream.to});
    }
    const auto add = [&](auto& volume) {
      volume.bytes += bytes;
      volume.messages += (bytes + message_bytes - 1) / message_bytes;
    };
    add(sender.peers.back());
    add(sender.sent);
    add(ranks[stream.to].received);
  }
  return ranks;
}

void JobRecords::add_reports(JobState& job, Elapsed moment, RankState state) {
  const Workload& workload = workload_of(job);
  const Elapsed since = std::exchange(job.reported_until, moment);
  if (!workload.job->has_agent) return;

  const JobKey key = key_of(job);
  const TimeRange period{time_of(since), time_of(moment)};
  const std::vector<RankWork> ranks = take_work(job);
  for (Rank rank = 0; rank < ranks.size(); ++rank) {
    const RankPeriod of{workload, rank, ranks[rank], moment - since};
    if (workload.job->gpus > 0) {
      const GpuReport blank{.job = key,
                            .host = workload.hosts[rank],
                            .user = workload.job->user,
                            .program = workload.job->name,
                            .period = period,
                            .simulated = true};
      for (GpuReport& report : make_up_gpu_reports(of, blank, state))
        due_.emplace_back(std::move(report));
    } else if (workload.pattern != Pattern::kNone) {
      NodeReport report{.job = key,
                        .step = "0",
                        .host = workload.hosts[rank],
                        .user = workload.job->user,
                        .program = workload.job->name,
                        .library = "weft-sim",
                        .world_size = static_cast<std::uint32_t>(ranks.size()),
                        .period = period,
                        .simulated = true};
      report.ranks.emplace_back(make_up_activity(of)).state = state;
      due_.emplace_back(std::move(report));
    }
    // A job can end at the very moment of a report, and usage must cover some time.
    if (period.from == period.to) continue;
    const Usage usage = make_up_usage(of);
    due_.emplace_back(UsageReport{.job = key,
                                  .host = workload.hosts[rank],
                                  .user = workload.job->user,
                                  .program = workload.job->name,
                                  .period = period,
                                  .total = usage,
                                  .ranks = {{rank, usage}},
                                  .lustre = ranks[rank].storage,
                                  .last = state != RankState::kRunning,
                                  .simulated = true});
  }
}

}  // namespace weft::sim
