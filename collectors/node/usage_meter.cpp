#include "collectors/node/usage_meter.h"

#include <algorithm>
#include <set>
#include <utility>

namespace weft::node {
namespace {

using namespace std::chrono_literals;

/// More than a host has cores. Anyone can name a new job in each process that they start.
constexpr std::size_t kMostJobsPerUser = 2048;

void add_memory(Usage& usage, std::optional<std::uint64_t> bytes) {
  if (bytes) usage.memory = usage.memory.value_or(0) + *bytes;
}

std::uint64_t share(std::uint64_t bytes, double weight, double all_weights) {
  return static_cast<std::uint64_t>(static_cast<double>(bytes) * (weight / all_weights));
}

}  // namespace

struct UsageMeter::Tally {
  Usage total{.cpu = 0ms};
  Usage departed;  ///< The memory of those that have gone, which those alive may have replaced.
  std::map<std::uint32_t, Usage> ranks;
  std::string program;
  std::pair<bool, Milliseconds> programs_standing{false, -1ms};  ///< A rank, or else the busiest.
  Milliseconds first_born = Milliseconds::max();
  bool is_alive = false;
  /// At least 1, so that jobs whose I/O cannot be read have equal shares.
  double read_weight = 1;
  double written_weight = 1;
};

UsageMeter::UsageMeter(const ProcessTable& table, Time now)
    : table_(table), began_(table.uptime()), last_look_(now) {
  scan();
}

UsageMeter::Followed& UsageMeter::follow(const Process& process) {
  const auto [entry, is_new] = processes_.try_emplace(process.pid);
  Followed& followed = entry->second;
  if (is_new || followed.seen.born != process.born) {
    followed = {.seen = process};
    if (process.born < began_) {
      followed.counted = process.cpu;
      followed.counted_children = process.children_cpu;
      followed.io = table_.io(process.pid).value_or(ProcessIo{});
    }
  }
  // A sighting may be older than the last scan.
  if (process.cpu >= followed.seen.cpu) followed.seen = process;
  followed.peak = std::max(followed.peak, process.memory);
  return followed;
}

void UsageMeter::note(const RankSighting& sighting) {
  Followed& followed = follow(sighting.process);
  followed.claim = sighting.claim;
  followed.rank = sighting.rank;
  followed.is_settled = true;
}

void UsageMeter::scan() {
  for (auto& [pid, process] : processes_) process.is_alive = false;
  std::vector<Followed*> unsettled;
  for (const pid_t pid : table_.pids()) {
    // A large host has thousands, and their pids are not reused between two looks.
    const auto known = processes_.find(pid);
    if (known != processes_.end() && known->second.seen.is_kernel_thread) {
      known->second.is_alive = true;
    } else if (const auto process = table_.read(pid)) {
      const bool was_known = known != processes_.end() && known->second.seen.born == process->born;
      Followed& followed = follow(*process);
      followed.is_alive = true;
      if (!followed.is_settled && !process->is_kernel_thread) unsettled.push_back(&followed);
      followed.is_settled |= was_known;
    }
  }
  // Parents first.
  std::ranges::sort(unsettled, {},
                    [](const Followed* one) { return std::pair{one->seen.born, one->seen.pid}; });
  for (Followed* process : unsettled) place(*process);
}

void UsageMeter::place(Followed& process) {
  const auto parent = processes_.find(process.seen.parent);
  auto claim = table_.claim_of(process.seen.pid,
                               parent == processes_.end() ? std::nullopt : parent->second.claim);
  if (claim) process.claim = std::move(claim);
}

/// A child's time goes to whoever waits for it, and must not count again there.
void UsageMeter::hand_down_times() {
  for (const auto& [pid, process] : processes_) {
    if (process.is_alive || !process.claim) continue;
    auto heir = processes_.find(process.seen.parent);
    for (std::size_t steps = 0; heir != processes_.end() && !heir->second.is_alive; ++steps) {
      heir =
          steps < processes_.size() ? processes_.find(heir->second.seen.parent) : processes_.end();
    }
    if (heir == processes_.end()) continue;
    heir->second.counted_children += process.seen.cpu + process.seen.children_cpu;
  }
}

void UsageMeter::count(Followed& process, Tally& tally, bool with_io) {
  const auto advance = [](Milliseconds& counted, Milliseconds total) {
    return std::max(total - std::exchange(counted, std::max(counted, total)), 0ms);
  };
  const Process& seen = process.seen;
  const Milliseconds cpu =
      advance(process.counted, seen.cpu) + advance(process.counted_children, seen.children_cpu);
  const auto peak = std::exchange(process.peak, std::nullopt);
  tally.total.cpu = tally.total.cpu.value_or(0ms) + cpu;
  add_memory(process.is_alive ? tally.total : tally.departed, peak);
  if (process.rank) {
    Usage& usage = tally.ranks[*process.rank];
    usage = {usage.cpu.value_or(0ms) + cpu, std::max(usage.memory, peak)};
  }
  if (const std::pair standing{process.rank.has_value(), seen.cpu};
      standing > tally.programs_standing) {
    tally.programs_standing = standing;
    tally.program = seen.program;
  }
  tally.first_born = std::min(tally.first_born, seen.born);
  tally.is_alive |= process.is_alive;
  if (const auto io = with_io && process.is_alive ? table_.io(seen.pid) : std::nullopt) {
    tally.read_weight += static_cast<double>(io->read - std::min(io->read, process.io.read));
    tally.written_weight +=
        static_cast<double>(io->written - std::min(io->written, process.io.written));
    process.io = *io;
  }
}

std::map<JobClaim, UsageMeter::Tally> UsageMeter::tally_jobs(bool with_io) {
  std::map<JobClaim, Tally> tallies;
  std::map<std::uint32_t, std::size_t> jobs_of_user;
  for (const auto& [claim, until] : reported_until_) {
    tallies[claim];
    ++jobs_of_user[claim.uid];
  }
  for (auto& [pid, process] : processes_) {
    if (!process.claim) continue;
    const bool is_new = !tallies.contains(*process.claim);
    if (is_new && ++jobs_of_user[process.claim->uid] > kMostJobsPerUser) continue;
    count(process, tallies[*process.claim], with_io);
  }
  return tallies;
}

std::vector<UsageReport> UsageMeter::look(Time now, std::optional<LustreIo> lustre) {
  scan();
  hand_down_times();
  const std::map<JobClaim, Tally> tallies = tally_jobs(lustre.has_value());
  std::erase_if(processes_, [](const auto& entry) { return !entry.second.is_alive; });

  double all_read = 0;
  double all_written = 0;
  for (const auto& [claim, tally] : tallies) {
    all_read += tally.read_weight;
    all_written += tally.written_weight;
  }
  const Time boot = now - table_.uptime();
  std::vector<UsageReport> reports;
  for (const auto& [claim, tally] : tallies) {
    const auto known = reported_until_.find(claim);
    const Time from = known != reported_until_.end()
                          ? known->second
                          : std::max(last_look_, std::min(boot + tally.first_born, now));
    UsageReport report{
        .job = claim.job,
        .uid = claim.uid,
        .program = tally.program,
        .period = {from, std::max(now, from + 1ms)},
        .total = {tally.total.cpu, std::max(tally.total.memory, tally.departed.memory)},
        .last = !tally.is_alive};
    for (const auto& [rank, usage] : tally.ranks) report.ranks.push_back({rank, usage});
    if (lustre) {
      report.lustre = {share(lustre->read_bytes, tally.read_weight, all_read),
                       share(lustre->written_bytes, tally.written_weight, all_written),
                       tallies.size() > 1 && *lustre != LustreIo{}};
    }
    reported_until_[claim] = report.period.to;
    if (report.last) reported_until_.erase(claim);
    reports.push_back(std::move(report));
  }
  last_look_ = now;
  return reports;
}

}  // namespace weft::node
