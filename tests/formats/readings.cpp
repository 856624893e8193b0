#include "tests/formats/readings.h"

#include <fmt/ranges.h>

#include <utility>

#include "formats/broadcast_sweep.h"
#include "formats/error_thresholds.h"
#include "formats/forwarding_tables.h"
#include "formats/gpu/gpu_file.h"
#include "formats/ibnetdiscover.h"
#include "formats/jobs/listing.h"
#include "formats/node_name_map.h"
#include "model/gpu/packing.h"

namespace weft::formats::readings {
namespace {

void require_recognised(bool is_recognised) {
  if (!is_recognised) throw std::runtime_error("it is not recognised");
}

std::string line_of(const auto&... values) { return fmt::format("{}\n", std::tie(values...)); }

}  // namespace

std::string topology(std::string_view saved) {
  require_recognised(holds_topology(saved));
  const TopologyFile file = read_ibnetdiscover(saved);
  std::string text = line_of(file.warnings);
  for (const Node& node : file.topology.nodes()) {
    text += line_of(node.guid.value, int(node.kind), node.description, node.device_id);
    for (const Port& port : node.ports) {
      text += line_of(port.number, port.guid.value, port.lid, port.rate.lanes, int(port.rate.speed),
                      port.peer.guid.value, port.peer.port);
    }
  }
  return text;
}

std::string tables(std::string_view saved) {
  require_recognised(holds_forwarding_tables(saved));
  std::string text;
  for (const SavedTable& one : read_forwarding_tables(saved)) {
    text += line_of(one.table.switch_guid.value, one.table.ports, one.description, one.damage);
  }
  return text;
}

std::string jobs(std::string_view saved) {
  require_recognised(holds_jobs(saved));
  const JobListing listing = read_jobs(saved);
  std::string text = line_of(listing.warnings);
  for (const ListedJob& job : listing.jobs) {
    text += line_of(job.cluster, job.id, job.is_step, job.alias, job.restarts.value_or(0), job.name,
                    job.user, job.uid.value_or(0), job.account, job.partition, job.hosts, job.state,
                    unix_ms(job.start.value_or(Time{})), unix_ms(job.end.value_or(Time{})));
  }
  return text;
}

std::string names(std::string_view saved) {
  std::string text;
  for (const auto& [guid, name] : read_node_name_map(saved)) text += line_of(guid.value, name);
  return text;
}

std::string thresholds(std::string_view saved) {
  std::string text;
  for (const auto& [counter, most] : read_error_thresholds(saved)) {
    text += line_of(int(counter), most);
  }
  return text;
}

std::string sweep(std::string_view saved) {
  require_recognised(is_broadcast_sweep(saved));
  const BroadcastSweep read = read_broadcast_sweep(saved);
  std::string text = sweep_heading(read.layout, read.on_gpus);
  for (const BroadcastTiming& timing : read.timings) text += sweep_line(timing);
  return text;
}

std::string gpu_file(std::string_view saved) {
  const NextChunk next = [rest = saved]() mutable { return std::exchange(rest, {}); };
  const auto read = [&] {
    if (is_snoopie_log(saved)) return read_snoopie_log(next, {});
    if (is_kineto_trace(saved)) return read_kineto_trace(next);
    if (is_nccl_output(saved)) return read_nccl_output(next);
    require_recognised(is_topology_matrix(saved));
    return read_topology_matrix(next);
  };
  const GpuFile file = read();
  std::string text = line_of(file.warnings);
  for (const gpu::HostActivity& host : file.hosts) {
    text += line_of(host.host, gpu::pack(host.activity));
  }
  return text;
}

}  // namespace weft::formats::readings
