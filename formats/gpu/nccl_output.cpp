#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "formats/format_error.h"
#include "formats/gpu/nccl_log.h"
#include "formats/gpu/reading.h"
#include "formats/nccl_tests.h"
#include "formats/text_file.h"

namespace weft::formats {
namespace {

using Hosts = std::map<std::string, gpu::Activity>;

std::uint64_t rounded(double value) { return std::llround(std::min(value, 1e18)); }

std::string host_of(const NcclTestsRun::Rank& rank) {
  return rank.host == "localhost" ? "" : rank.host;
}

gpu::Benchmark benchmark_of(const NcclTestsRun& run) {
  gpu::Benchmark benchmark{run.operation, static_cast<std::uint32_t>(run.ranks.size())};
  if (run.mean_bus_bytes_per_second)
    benchmark.mean_bus_bandwidth = rounded(*run.mean_bus_bytes_per_second);
  for (const NcclTestsRun::Row& row : run.rows) {
    benchmark.points.push_back({row.bytes, rounded(row.out_of_place.seconds * 1e9),
                                rounded(row.out_of_place.bus_bytes_per_second)});
  }
  return benchmark;
}

/// The run's timed calls. Its warm-up and its checks made more, which it does not tell of.
void add_calls(gpu::Activity& activity, const NcclTestsRun& run, gpu::Seat seat) {
  for (const NcclTestsRun::Row& row : run.rows) {
    for (const auto& timing : {std::optional{row.out_of_place}, row.in_place}) {
      if (!timing || row.bytes == 0) continue;
      activity.calls.push_back(
          {.key = {seat, run.operation, row.root.value_or(0), size_range(row.bytes)},
           .tally = {run.iterations, run.iterations * row.bytes},
           .timings = 1,
           .nanoseconds = rounded(timing->seconds * 1e9)});
    }
  }
}

/// The side that the debug lines show for that rank of the run, if they show one.
std::pair<gpu::Activity*, gpu::Seat> logged_side(Hosts& hosts, const NcclTestsRun& run, Rank rank) {
  for (auto& [host, activity] : hosts) {
    for (const gpu::Member& member : activity.members) {
      const bool fits = member.key.rank == rank && member.size == run.ranks.size();
      if (fits && member.pid == run.ranks[rank].pid) return {&activity, member.key};
    }
  }
  return {};
}

void add_run(Hosts& hosts, const NcclTestsRun& run, bool calls_are_logged) {
  std::string description;
  std::set<std::string> names;
  for (const NcclTestsRun::Rank& rank : run.ranks) {
    description += fmt::format("{} {} {} ", rank.host, rank.pid, rank.gpu);
    names.insert(rank.host);
  }
  const auto size = static_cast<std::uint32_t>(run.ranks.size());
  for (Rank rank = 0; rank < size; ++rank) {
    const NcclTestsRun::Rank& own = run.ranks[rank];
    auto [activity, seat] = logged_side(hosts, run, rank);
    if (activity == nullptr) {
      activity = &hosts[host_of(own)];
      seat = {communicator_named(description), rank};
      activity->members.push_back({.key = seat,
                                   .pid = own.pid,
                                   .gpu = own.gpu,
                                   .size = size,
                                   .hosts = static_cast<std::uint32_t>(names.size())});
      activity->devices.push_back({.key = own.gpu, .model = own.model});
    }
    if (rank == 0) activity->benchmarks.push_back(benchmark_of(run));
    if (!calls_are_logged && !run.operation.empty()) add_calls(*activity, run, seat);
  }
}

}  // namespace

bool is_nccl_output(std::string_view head) {
  const std::string text = plain_text(head);
  return std::ranges::any_of(
      std::array{" NCCL INFO ", "# nThread ", "# Collective test starting"},
      [&](const char* mark) { return text.find(mark) != std::string::npos; });
}

GpuFile read_nccl_output(const NextChunk& next) {
  NcclLog log;
  NcclTestsReader tests;
  std::size_t lines = 0;
  bool ends_in_comment = false;
  const bool is_whole = stream_lines(next, [&](std::string_view line, std::size_t number) {
    tests.read(line, lines = number);
    ends_in_comment = trimmed(line) == "#";
    const std::size_t debug = find_nccl_debug(line);
    if (debug != std::string_view::npos) log.read(trimmed(line.substr(debug)));
  });
  const std::vector<NcclTestsRun> runs = tests.finish();
  if (!is_whole && !ends_in_comment) {
    throw FormatError(
        lines, "this line has no end, so the log seems cut short",
        "import the whole log, end the line if it is whole, or drop it if its job was killed");
  }

  Hosts hosts = log.finish();
  const bool has_log = !hosts.empty();
  const bool calls_are_logged =
      std::ranges::any_of(hosts, [](const auto& host) { return !host.second.calls.empty(); });
  GpuFile file;
  for (const NcclTestsRun& run : runs) {
    add_run(hosts, run, calls_are_logged);
    if (run.operation.empty() && !calls_are_logged) {
      file.warnings.emplace_back(
          "a run does not show which operation it timed, so it has no edges");
    }
  }
  if (hosts.empty()) {
    throw BadGpuFile("it shows no communicator being made",
                     "take the log with INIT in NCCL_DEBUG_SUBSYS, as it is by default");
  }
  for (auto& [host, activity] : hosts) {
    activity.source = has_log ? gpu::Source::kNcclLog : gpu::Source::kNcclTests;
    consolidate(activity);
    file.hosts.push_back({.host = host, .activity = std::move(activity)});
  }
  if (log.unplaced_calls() > 0) {
    file.warnings.push_back(
        fmt::format("passing over {} calls on communicators that it does not show being made",
                    log.unplaced_calls()));
  }
  return file;
}

}  // namespace weft::formats
