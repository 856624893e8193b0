#include "cli/broadcast_inputs.h"

#include <algorithm>
#include <map>

#include "cli/import_files.h"
#include "formats/broadcast_sweep.h"
#include "formats/nccl_tests.h"
#include "formats/text_file.h"
#include "runtime/failure.h"

namespace weft::cli {
namespace {

using analysis::BroadcastLoad;

/// `range` has counts and bytes summed over ranks, and stands for `broadcasts` of them.
void add(std::vector<BroadcastLoad>& loads, const Json& range, double broadcasts) {
  if (range["bytes"].number() == 0 || broadcasts == 0) return;
  const auto smallest = static_cast<std::uint64_t>(range["smallest"].integer());
  auto load = std::ranges::lower_bound(loads, smallest, {}, &BroadcastLoad::smallest);
  if (load == loads.end() || load->smallest != smallest)
    load = loads.insert(load, {smallest, static_cast<std::uint64_t>(range["largest"].integer())});
  load->count += broadcasts;
  load->mean_bytes += (range["bytes"].number() / range["count"].number() - load->mean_bytes) *
                      broadcasts / load->count;
}

double bytes_of(const JobBroadcasts& broadcasts) {
  double bytes = 0;
  for (const BroadcastLoad& load : broadcasts.loads) bytes += load.count * load.mean_bytes;
  return bytes;
}

template <typename Key>
const std::pair<const Key, JobBroadcasts>* busiest(const std::map<Key, JobBroadcasts>& groups) {
  const auto found = std::ranges::max_element(
      groups, {}, [](const auto& group) { return bytes_of(group.second); });
  return found == groups.end() || found->second.loads.empty() ? nullptr : &*found;
}

BroadcastSweep from_nccl_tests(const std::vector<formats::NcclTestsRun>& runs) {
  const auto run = std::ranges::find(runs, "Broadcast", &formats::NcclTestsRun::operation);
  if (run == runs.end() || run->ranks.size() < 2)
    throw Failure("it has no broadcast among several GPUs", "give the output of broadcast_perf");
  std::vector<std::string> hosts(run->ranks.size());
  std::ranges::transform(run->ranks, hosts.begin(), &formats::NcclTestsRun::Rank::host);
  BroadcastSweep sweep{.layout = layout_of(hosts), .on_gpus = true};
  for (const auto& row : run->rows) {
    if (row.out_of_place.seconds > 0)
      sweep.timings.push_back(
          {{BroadcastAlgorithm::kNccl}, row.bytes, Seconds{row.out_of_place.seconds}});
  }
  if (sweep.timings.empty()) throw Failure("it has no timings", "run broadcast_perf again");
  return sweep;
}

}  // namespace

std::optional<JobBroadcasts> mpi_broadcasts(Api& api, const JobAddress& job) {
  const auto ask = [&](const char* route, const std::string& launch, const char* limit = "") {
    return api.get(
        job.path + route,
        {{"cluster", job.cluster}, {"attempt", job.attempt}, {"launch", launch}, {"limit", limit}});
  };
  std::map<std::string, JobBroadcasts> launches;
  for (const Json& launch : ask("/mpi", "")["launches"].items()) {
    const std::string id = launch["id"].text();
    const Json profile = ask("/mpi", id);
    if (!profile["calls"].has("MPI_Bcast") || profile["ranks"].integer() < 2) continue;
    for (const Json& range : profile["calls"]["MPI_Bcast"]["sizes"].items())
      add(launches[id].loads, range, range["count"].number() / profile["ranks"].number());
  }
  const auto* chosen = busiest(launches);
  if (chosen == nullptr) return std::nullopt;
  std::vector<std::string> hosts;
  for (const Json& rank : ask("/mpi/ranks", chosen->first, "200000")["rows"].items())
    hosts.push_back(rank["host"].text());
  return JobBroadcasts{layout_of(hosts), chosen->second.loads};
}

std::optional<JobBroadcasts> nccl_broadcasts(Api& api, const JobAddress& job) {
  const Json gpu = api.get(job.path + "/gpu", {{"cluster", job.cluster}, {"attempt", job.attempt}});
  std::map<std::pair<std::uint32_t, std::uint32_t>, JobBroadcasts> by_size;
  for (const Json& range : gpu["collectives"].items()) {
    if (range["operation"].text() != "Broadcast" || range["ranks"].integer() < 2) continue;
    const auto ranks = static_cast<std::uint32_t>(range["ranks"].integer());
    const auto hosts =
        static_cast<std::uint32_t>(range["hosts"].is_null() ? 1 : range["hosts"].integer());
    JobBroadcasts& group = by_size[{ranks, hosts}];
    group.layout = {ranks, hosts, hosts - 1};
    add(group.loads, range, range["calls"].number());
  }
  const auto* chosen = busiest(by_size);
  return chosen == nullptr ? std::nullopt : std::optional{chosen->second};
}

BroadcastSweep read_sweep(const std::string& path) {
  const std::string saved = read_input(path);
  try {
    if (formats::is_broadcast_sweep(saved)) return formats::read_broadcast_sweep(saved);
    if (formats::plain_text(saved).find("nThread") == std::string::npos) {
      formats::require_text(saved);
      throw Failure("this is no sweep", "give what weft-bcast or broadcast_perf printed");
    }
    return from_nccl_tests(formats::read_nccl_tests(saved));
  } catch (const std::runtime_error& cause) {
    throw std::runtime_error(input_name(path) + ": " + cause.what());
  }
}

}  // namespace weft::cli
