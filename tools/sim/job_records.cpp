#include "tools/sim/job_records.h"

#include <algorithm>
#include <set>
#include <utility>

namespace weft::sim {
namespace {

constexpr std::chrono::seconds kReportPeriod{2};
constexpr std::uint64_t kMessageBytes = 1 << 20;
/// The part of its time that a job spends in MPI when nothing holds it up.
constexpr double kUnhinderedMpiShare = 0.2;

struct Volume {
  std::uint64_t bytes = 0;
  std::uint64_t messages = 0;
};

/// One rank during one period.
struct Activity {
  std::vector<PeerTraffic> peers;
  Volume sent;
  Volume received;
  double wanted = 0;
};

/// Made-up calls that agree with the bytes. Time that the fabric took from a rank is time in MPI.
std::vector<CallTotals> calls_for(const Activity& rank, Pattern pattern, Elapsed period) {
  const std::uint64_t messages = rank.sent.messages + rank.received.messages;
  if (messages == 0) return {};
  const double pace =
      rank.wanted > 0 ? std::min(1.0, static_cast<double>(rank.sent.bytes) / rank.wanted) : 1;
  const auto part = [&](double share) {
    return std::chrono::duration_cast<Elapsed>(period * share *
                                               (1 - pace * (1 - kUnhinderedMpiShare)));
  };
  const std::uint64_t peers = std::max<std::size_t>(1, rank.peers.size());
  const std::uint64_t rounds =
      (std::max(rank.sent.messages, rank.received.messages) + peers - 1) / peers;
  if (pattern == Pattern::kAllToAll) return {{"MPI_Alltoall", rounds, rank.sent.bytes, part(1)}};
  std::vector<CallTotals> calls{
      {"MPI_Irecv", rank.received.messages, rank.received.bytes, part(0.01)},
      {"MPI_Isend", rank.sent.messages, rank.sent.bytes, part(0.02)},
      {"MPI_Waitall", rounds, 0, part(0.97)}};
  std::erase_if(calls, [](const CallTotals& call) { return call.count == 0; });
  return calls;
}

}  // namespace

JobRecords::JobRecords(Traffic traffic, Time epoch)
    : traffic_(std::move(traffic)), epoch_(epoch), reported_(traffic_.streams().size()) {
  const auto streams = traffic_.streams();
  const auto& workloads = traffic_.scenario().workloads;
  std::set<std::uint64_t> ids;
  for (std::size_t index = 0; index < workloads.size(); ++index) {
    if (!workloads[index].job) continue;
    ids.insert(workloads[index].job->id);
    const auto own = std::ranges::equal_range(streams, index, {}, &Traffic::Stream::workload);
    jobs_.push_back({.workload = index,
                     .first_stream = static_cast<std::size_t>(own.begin() - streams.begin()),
                     .end_stream = static_cast<std::size_t>(own.end() - streams.begin())});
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

void JobRecords::add_reports(JobState& job, Elapsed moment, RankState state) {
  const Workload& workload = workload_of(job);
  const Elapsed since = std::exchange(job.reported_until, moment);
  if (!workload.job->has_agent) return;

  const auto kind = workload.pattern == Pattern::kAllToAll ? TrafficKind::kCollective
                                                           : TrafficKind::kPointToPoint;
  std::vector<Activity> ranks(workload.hosts.size());
  for (std::size_t i = job.first_stream; i < job.end_stream; ++i) {
    const Traffic::Stream& stream = traffic_.streams()[i];
    const Reported total{static_cast<std::uint64_t>(traffic_.bytes_delivered(i)),
                         traffic_.bytes_wanted(i)};
    const Reported before = std::exchange(reported_[i], total);
    const std::uint64_t bytes = total.delivered - before.delivered;
    const std::uint64_t messages = (bytes + kMessageBytes - 1) / kMessageBytes;
    Activity& sender = ranks[stream.from];
    sender.wanted += total.wanted - before.wanted;
    if (bytes == 0) continue;
    if (sender.peers.empty() || sender.peers.back().peer != stream.to) {
      sender.peers.push_back({.peer = stream.to, .kind = kind});
    }
    const auto add = [&](auto& volume) {
      volume.bytes += bytes;
      volume.messages += messages;
    };
    add(sender.peers.back());
    add(sender.sent);
    add(ranks[stream.to].received);
  }

  for (Rank rank = 0; rank < ranks.size(); ++rank) {
    NodeReport report{.job = key_of(job),
                      .step = "0",
                      .host = workload.hosts[rank],
                      .user = workload.job->user,
                      .program = workload.job->name,
                      .library = "weft-sim",
                      .world_size = static_cast<std::uint32_t>(ranks.size()),
                      .period = {time_of(since), time_of(moment)},
                      .simulated = true};
    report.ranks.push_back({.rank = rank,
                            .state = state,
                            .calls = calls_for(ranks[rank], workload.pattern, moment - since),
                            .peers = std::move(ranks[rank].peers)});
    due_.emplace_back(std::move(report));
  }
}

}  // namespace weft::sim
