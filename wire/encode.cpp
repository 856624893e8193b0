#include <batch_generated.h>

#include "model/gpu/packing.h"
#include "runtime/compression.h"
#include "wire/codec.h"

namespace weft::wire {
namespace {

using Builder = flatbuffers::FlatBufferBuilder;

template <typename T>
flatbuffers::Optional<T> optional_field(const std::optional<T>& value) {
  return value ? flatbuffers::Optional<T>{*value} : flatbuffers::nullopt;
}

auto text(Builder& out, const std::string& value) { return out.CreateSharedString(value); }

template <typename Items, typename Convert>
auto converted(const Items& items, Convert convert) {
  std::vector<decltype(convert(*items.begin()))> values;
  values.reserve(items.size());
  for (const auto& item : items) values.push_back(convert(item));
  return values;
}

auto numbers(Builder& out, const auto& items, auto convert) {
  return out.CreateVector(converted(items, convert));
}

auto structs(Builder& out, const auto& items, auto convert) {
  return out.CreateVectorOfStructs(converted(items, convert));
}

auto tables(Builder& out, const auto& items, auto write) {
  return out.CreateVector(converted(items, [&](const auto& item) { return write(out, item); }));
}

auto write_port(Builder& out, const Port& port) {
  return schema::CreatePort(out, port.guid.value, port.peer.guid.value, port.lid, port.number,
                            port.peer.port, port.lmc, port.rate.lanes,
                            std::uint8_t(port.rate.speed), port.possible.lanes,
                            std::uint8_t(port.possible.speed));
}

auto write_node(Builder& out, const Node& node) {
  const auto ports = tables(out, node.ports, write_port);
  return schema::CreateNode(out, node.guid.value, node.system_guid.value, std::uint8_t(node.kind),
                            out.CreateString(node.description), node.vendor_id, node.device_id,
                            node.port_count, optional_field(node.tick), ports);
}

auto write_body(Builder& out, const TopologyRecord& record) {
  const auto nodes = tables(out, record.topology->nodes(), write_node);
  const auto& manager = record.manager;
  const auto manager_guid = manager ? std::optional{manager->port_guid.value} : std::nullopt;
  return schema::CreateTopology(out, text(out, record.fabric), unix_ms(record.at), nodes,
                                optional_field(manager_guid), manager ? manager->lid : 0,
                                record.imported);
}

auto write_table(Builder& out, const SharedTable& table) {
  return schema::CreateForwardingTableDirect(out, table->switch_guid.value, &table->ports);
}

auto write_body(Builder& out, const RoutesRecord& record) {
  const auto written = tables(out, record.tables, write_table);
  const auto unchanged = structs(out, record.unchanged, [](const UnchangedTable& table) {
    return schema::UnchangedTable(table.switch_guid.value, unix_ms(table.since));
  });
  return schema::CreateRoutes(out, text(out, record.fabric), unix_ms(record.at), written,
                              unchanged);
}

auto write_body(Builder& out, const Sweep& sweep) {
  std::vector<std::uint64_t> values;
  const auto heads = structs(out, sweep.samples, [&](const PortSample& sample) {
    CounterMask nonzero = 0;
    for (const Counter counter : kCounters) {
      if (const auto value = sample.get(counter).value_or(0)) {
        nonzero |= mask_of(counter);
        values.push_back(value);
      }
    }
    return schema::SampleHead(sample.port.guid.value,
                              static_cast<std::int32_t>((sample.at - sweep.started).count()),
                              sample.known, sample.saturated, nonzero, sample.port.port);
  });
  const auto written = out.CreateVector(values);
  const auto requests =
      numbers(out, kRequestCounts, [&](const auto& count) { return sweep.requests.*count.second; });
  return schema::CreateSweep(out, text(out, sweep.fabric), unix_ms(sweep.started),
                             sweep.duration.count(), sweep.failed, heads, written,
                             static_cast<std::uint32_t>(sweep.interval.count()), requests);
}

auto write_key(Builder& out, const JobKey& key) {
  return schema::CreateJobKey(out, text(out, key.cluster), text(out, key.id), key.attempt);
}

auto write_body(Builder& out, const JobEvent& event) {
  const auto began = event.began ? std::optional{unix_ms(*event.began)} : std::nullopt;
  return schema::CreateJobEvent(
      out, std::uint8_t(event.kind), unix_ms(event.at), write_key(out, event.key),
      text(out, event.name), text(out, event.user), optional_field(event.uid),
      text(out, event.account), text(out, event.partition), tables(out, event.hosts, text),
      text(out, event.state), event.state_confirmed, event.simulated, optional_field(began),
      event.attempt_unknown, tables(out, event.aliases, text));
}

auto write_body(Builder& out, const JobRoster& roster) {
  return schema::CreateJobRoster(out, text(out, roster.cluster), unix_ms(roster.at),
                                 tables(out, roster.jobs, write_key));
}

schema::Usage as_struct(const Usage& usage) {
  return {usage.cpu ? usage.cpu->count() : -1,
          usage.memory ? static_cast<std::int64_t>(*usage.memory) : -1};
}

auto write_body(Builder& out, const UsageReport& report) {
  const schema::Usage total = as_struct(report.total);
  const auto ranks = structs(out, report.ranks, [](const RankUsage& rank) {
    return schema::RankUsage(as_struct(rank.usage), rank.rank);
  });
  flatbuffers::Offset<schema::LustreIo> lustre;
  if (const auto& io = report.lustre) {
    lustre = schema::CreateLustreIo(out, io->read_bytes, io->written_bytes, io->estimated);
  }
  return schema::CreateUsageReport(
      out, write_key(out, report.job), text(out, report.host), optional_field(report.uid),
      text(out, report.user), text(out, report.program), unix_ms(report.period.from),
      unix_ms(report.period.to), &total, ranks, lustre, report.last, report.simulated);
}

auto write_adapter(Builder& out, const HostAdapters::Adapter& adapter) {
  return schema::CreateAdapter(out, adapter.guid.value, text(out, adapter.device));
}

auto write_body(Builder& out, const HostAdapters& record) {
  return schema::CreateHostAdapters(out, text(out, record.host), unix_ms(record.at),
                                    tables(out, record.adapters, write_adapter));
}

auto write_calls(Builder& out, const CallTotals& calls) {
  const auto sizes = structs(out, calls.sizes, [](const SizeTotals& size) {
    return schema::SizeTotals(size.count, size.bytes, size.time.count(), size.range);
  });
  return schema::CreateCallTotals(out, text(out, calls.function), calls.count, calls.bytes,
                                  calls.time.count(), sizes);
}

auto write_collective(Builder& out, const CollectiveTraffic& traffic) {
  const auto group = structs(out, traffic.group, [](const RankRun& run) {
    return schema::RankRun(run.first, run.count, run.stride);
  });
  return schema::CreateCollectiveTraffic(out, group, std::uint8_t(traffic.operation), traffic.root,
                                         traffic.calls, traffic.bytes, traffic.non_blocking);
}

auto write_variable(Builder& out, const PerformanceVariable& variable) {
  return schema::CreatePerformanceVariable(out, text(out, variable.name), variable.value,
                                           variable.peak, variable.cumulative);
}

auto write_control(Builder& out, const ControlVariable& control) {
  return schema::CreateControlVariable(out, text(out, control.name), text(out, control.value),
                                       text(out, control.source));
}

auto write_rank(Builder& out, const RankActivity& rank) {
  const auto peers = structs(out, rank.peers, [](const PeerTraffic& peer) {
    return schema::PeerTraffic(peer.bytes, peer.messages, peer.peer, peer.span,
                               std::uint8_t(peer.kind), std::uint8_t(peer.basis), peer.fetched);
  });
  return schema::CreateRankActivity(
      out, rank.rank, std::uint8_t(rank.state), tables(out, rank.calls, write_calls), peers,
      tables(out, rank.collectives, write_collective), tables(out, rank.variables, write_variable),
      rank.elapsed.count(), rank.has_gaps);
}

auto write_body(Builder& out, const NodeReport& report) {
  return schema::CreateNodeReport(
      out, write_key(out, report.job), text(out, report.step), text(out, report.host),
      optional_field(report.uid), text(out, report.user), text(out, report.program),
      text(out, report.library), report.world_size, unix_ms(report.period.from),
      unix_ms(report.period.to), report.simulated, tables(out, report.ranks, write_rank),
      tables(out, report.controls, write_control), report.imported);
}

auto write_body(Builder& out, const GpuReport& report) {
  return schema::CreateGpuReport(
      out, write_key(out, report.job), text(out, report.host), optional_field(report.uid),
      text(out, report.user), text(out, report.program), unix_ms(report.period.from),
      unix_ms(report.period.to), report.simulated, out.CreateString(gpu::pack(*report.activity)));
}

template <typename Table>
auto as_record(Builder& out, flatbuffers::Offset<Table> body) {
  return schema::CreateRecord(out, schema::BodyTraits<Table>::enum_value, body.Union());
}

auto write_record(Builder& out, const Record& record) {
  return std::visit([&](const auto& body) { return as_record(out, write_body(out, body)); },
                    record);
}

}  // namespace

std::string encode(const Batch& batch) {
  Builder out;
  const auto records = tables(out, batch.records, write_record);
  schema::FinishBatchBuffer(
      out, schema::CreateBatch(out, text(out, batch.sender), batch.sequence, records));
  // Counters are close to random, so entropy coding would take time and save little.
  const bool swept = std::ranges::any_of(
      batch.records, [](const Record& record) { return std::holds_alternative<Sweep>(record); });
  return compress({reinterpret_cast<const char*>(out.GetBufferPointer()), out.GetSize()},
                  swept ? -1 : 1);
}

}  // namespace weft::wire
