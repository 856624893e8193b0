#include <fmt/format.h>

#include "tests/bench/accuracy/case.h"

namespace weft::accuracy {
namespace {

std::string quoted(sim::Elapsed duration) {
  return fmt::format("\"{}ms\"", std::chrono::floor<Milliseconds>(duration).count());
}

std::string hostlist(std::span<const std::string> hosts) {
  return fmt::format("\"{}\"", fmt::join(hosts, ","));
}

std::string heading_of(const sim::Workload& workload) {
  constexpr std::array kPatterns{"ring",  "halo", "all-to-all", "incast",
                                 "pairs", "none", "write",      "read"};
  const char* const pattern = kPatterns.at(std::size_t(workload.pattern));
  const std::span hosts{workload.hosts};
  if (workload.owner) {
    return fmt::format("[[storage]]\njob = {}\nservers = {}\ndirection = \"{}\"\n", *workload.owner,
                       hostlist(hosts.last(workload.servers)), pattern);
  }
  std::string text =
      workload.job
          ? fmt::format(
                "[[job]]\nid = {}\nhosts = {}\npattern = \"{}\"\nagent = {}\nmpi_share = {}\n",
                workload.job->id, hostlist(hosts), pattern, workload.job->has_agent,
                workload.job->mpi_share)
          : fmt::format("[[flow]]\nfrom = {}\nto = {}\n", hostlist(hosts.subspan(1)),
                        hostlist(hosts.first(1)));
  text += "start = " + quoted(workload.start) + "\n";
  if (workload.duration) text += "duration = " + quoted(*workload.duration) + "\n";
  return text;
}

}  // namespace

std::string to_toml(const sim::Scenario& scenario) {
  std::string text;
  for (const sim::Workload& workload : scenario.workloads) {
    std::vector<std::string> phases;
    phases.reserve(workload.phases.size());
    for (const sim::Phase& phase : workload.phases) {
      phases.push_back(
          fmt::format("{{ duration = {}, demand = {} }}", quoted(phase.duration), phase.demand));
    }
    text += fmt::format("{}variation = {}\nphases = [{}]\n\n", heading_of(workload),
                        workload.variation, fmt::join(phases, ", "));
  }
  for (const sim::Fault& fault : scenario.faults) {
    text += fmt::format("[[fault]]\nkind = \"{}\"\n", fault.kind);
    for (const auto& [key, value] : fault.keys) text += fmt::format("{} = \"{}\"\n", key, value);
    text += "\n";
  }
  return text;
}

}  // namespace weft::accuracy
