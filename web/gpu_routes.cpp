#include "web/gpu_routes.h"

#include <fmt/format.h>

#include <charconv>
#include <set>

#include "model/gpu/picture.h"
#include "web/json.h"

namespace weft::web {
namespace {

using namespace gpu;

json::value null_if_zero(std::uint64_t number) {
  return number == 0 ? nullptr : json::value(number);
}

json::value known(const std::optional<std::uint64_t>& number) {
  return number ? json::value(*number) : nullptr;
}

json::array array_of(const auto& rows, auto describe) {
  json::array list;
  for (const auto& row : rows) list.push_back(describe(row));
  return list;
}

/// An argument that names a value of an enumeration.
template <typename Enum>
std::optional<Enum> choice(const Arguments& arguments, std::string_view name, Enum last) {
  const auto text = arguments.text(name);
  if (!text) return std::nullopt;
  std::vector<std::string_view> names;
  for (std::uint8_t value = 0; value <= static_cast<std::uint8_t>(last); ++value) {
    if (names.emplace_back(to_string(static_cast<Enum>(value))) == *text) return Enum{value};
  }
  arguments.reject(name, fmt::format("one of {}", fmt::join(names, ", ")));
}

std::optional<Mechanism> mechanism_in(const Arguments& arguments) {
  return choice(arguments, "mechanism", Mechanism::kRemoteAccess);
}

std::optional<Source> source_in(const Arguments& arguments) {
  return choice(arguments, "source", Source::kTopologyMatrix);
}

std::optional<CommunicatorId> communicator_in(const Arguments& arguments) {
  const auto text = arguments.text("communicator");
  if (!text) return std::nullopt;
  CommunicatorId id = 0;
  const char* end = text->data() + text->size();
  const auto read = std::from_chars(text->data() + (text->starts_with("0x") ? 2 : 0), end, id, 16);
  if (read.ec != std::errc{} || read.ptr != end)
    arguments.reject("communicator", "a hexadecimal id");
  return id;
}

Selection selection_in(const Arguments& arguments) {
  const std::string by = arguments.text("by").value_or("gpu");
  if (by != "gpu" && by != "host") arguments.reject("by", "gpu or host");
  Selection selection{by == "host", arguments.text("host").value_or(""), mechanism_in(arguments),
                      communicator_in(arguments)};
  if (const auto limit = arguments.number("limit", 0, 1'000'000)) selection.most_edges = *limit;
  return selection;
}

json::object source_json(const SourceRow& row) {
  return {{"source", to_string(row.source)},
          {"file", null_if_empty(row.file)},
          {"hosts", row.hosts},
          {"simulated", row.simulated}};
}

json::object collective_json(const CollectiveRow& row) {
  return {{"operation", row.key.operation},
          {"algorithm", null_if_empty(row.key.algorithm)},
          {"protocol", null_if_empty(row.key.protocol)},
          {"ranks", row.key.ranks},
          {"hosts", null_if_zero(row.key.hosts)},
          {"smallest", smallest_in(row.key.sizes)},
          {"largest", largest_in(row.key.sizes)},
          {"count", row.tally.count},
          {"bytes", row.tally.bytes},
          {"calls", row.calls},
          {"seconds", to_json(row.seconds)}};
}

json::object communicator_json(const CommunicatorRow& row) {
  return {{"id", fmt::format("{:#x}", row.id)},
          {"name", null_if_empty(row.name)},
          {"ranks", row.ranks},
          {"reported", row.reported},
          {"hosts", null_if_zero(row.hosts)},
          {"channels", null_if_zero(row.channels)},
          {"count", row.tally.count},
          {"bytes", row.tally.bytes}};
}

json::object transport_json(const TransportRow& row) {
  return {{"transport", row.transport}, {"connections", row.connections}};
}

json::object device_json(const OnHost<Device>& entry) {
  const Device& device = entry.row;
  return {{"host", null_if_empty(entry.host)},
          {"gpu", device.key},
          {"uuid", null_if_empty(device.uuid)},
          {"model", null_if_empty(device.model)},
          {"nvlink_sent_bytes", known(device.nvlink_sent)},
          {"nvlink_received_bytes", known(device.nvlink_received)},
          {"nvlink_errors", known(device.nvlink_errors)},
          {"pcie_sent_bytes", known(device.pcie_sent)},
          {"pcie_received_bytes", known(device.pcie_received)},
          {"pcie_errors", known(device.pcie_errors)},
          {"pcie_basis", to_string(device.pcie_estimated ? Basis::kEstimated : Basis::kMeasured)},
          {"shared", device.shared}};
}

json::object link_json(const OnHost<gpu::Link>& entry) {
  return {{"host", null_if_empty(entry.host)},
          {"a", entry.row.key.a},
          {"b", entry.row.key.b},
          {"path", entry.row.path}};
}

json::object point_json(const Benchmark::Point& point) {
  return {{"bytes", point.size},
          {"seconds", static_cast<double>(point.nanoseconds) / 1e9},
          {"bus_bytes_per_second", point.bus_bandwidth}};
}

json::object benchmark_json(const Benchmark& run) {
  return {{"operation", null_if_empty(run.operation)},
          {"ranks", run.ranks},
          {"mean_bus_bytes_per_second", known(run.mean_bus_bandwidth)},
          {"points", array_of(run.points, point_json)}};
}

json::object warning_json(const Warning& warning) {
  return {{"kind", to_string(warning.kind)},
          {"message", warning.message},
          {"hosts", to_json(warning.hosts)}};
}

Response get_picture(GpuSource& source, const Arguments& arguments) {
  const Selection selection = selection_in(arguments);
  const Picture picture = source.picture(arguments.job(), source_in(arguments), selection);
  const auto name_of = [&](const End& end) {
    return selection.by_host && !end.host.empty() ? end.host : to_string(end);
  };
  std::set<End> ends;
  json::array edges = array_of(picture.edges, [&](const Edge& edge) {
    ends.insert({edge.key.from, edge.key.to});
    return json::object{{"from", name_of(edge.key.from)},
                        {"to", name_of(edge.key.to)},
                        {"mechanism", to_string(edge.key.mechanism)},
                        {"bytes", edge.tally.bytes},
                        {"count", edge.tally.count},
                        {"basis", to_string(edge.key.basis)}};
  });
  const auto end_json = [&](const End& end) {
    constexpr std::array kKinds{"host", "gpu", "rank"};
    return json::object{{"name", name_of(end)},
                        {"host", null_if_empty(end.host)},
                        {"kind", kKinds.at(static_cast<std::size_t>(end.kind))},
                        {"gpu", end.kind == End::Kind::kGpu ? json::value(end.number) : nullptr}};
  };
  return json_response({{"sources", array_of(picture.sources, source_json)},
                        {"ends", array_of(ends, end_json)},
                        {"edges", std::move(edges)},
                        {"edges_left_out", picture.edges_left_out},
                        {"collectives", array_of(picture.collectives, collective_json)},
                        {"communicators", array_of(picture.communicators, communicator_json)},
                        {"transports", array_of(picture.transports, transport_json)},
                        {"devices", array_of(picture.devices, device_json)},
                        {"links", array_of(picture.links, link_json)},
                        {"benchmarks", array_of(picture.benchmarks, benchmark_json)},
                        {"warnings", array_of(picture.warnings, warning_json)},
                        {"incomplete", picture.incomplete}});
}

json::object site_json(const Site& site) {
  json::array callers;
  for (const auto& line : std::views::split(site.callers, '\n')) {
    callers.emplace_back(std::string_view{line.begin(), line.end()});
  }
  return {{"file", null_if_empty(site.file)},
          {"line", null_if_zero(site.line)},
          {"function", null_if_empty(site.function)},
          {"callers", std::move(callers)}};
}

json::object line_json(const Origins::Line& line) {
  return {{"site", site_json(line.site)},
          {"mechanism", to_string(line.mechanism)},
          {"bytes", line.tally.bytes},
          {"count", line.tally.count},
          {"basis", to_string(line.basis)}};
}

json::object object_json(const Origins::Touched& touched) {
  return {
      {"name", null_if_empty(touched.object.name)},
      {"owner", to_string(touched.owner)},
      {"size", touched.object.size},
      {"site", site_json(touched.object.site)},
      {"bytes", touched.tally.bytes},
      {"count", touched.tally.count},
      {"cells", array_of(touched.cells, [](std::uint64_t bytes) { return json::value(bytes); })}};
}

Response get_origins(GpuSource& source, const Arguments& arguments) {
  const std::size_t limit = arguments.number("limit", 0, 100'000).value_or(200);
  const Origins origins =
      source.origins(arguments.job(), source_in(arguments),
                     {arguments.text("sender").value_or(""),
                      arguments.text("receiver").value_or(""), mechanism_in(arguments)});
  return json_response(
      {{"lines", array_of(origins.lines | std::views::take(limit), line_json)},
       {"objects", array_of(origins.objects | std::views::take(limit), object_json)},
       {"truncated", std::max(origins.lines.size(), origins.objects.size()) > limit}});
}

}  // namespace

RouteList gpu_routes(GpuSource& source) {
  return {query("/jobs/{id}/gpu", source, get_picture),
          query("/jobs/{id}/gpu/origins", source, get_origins)};
}

}  // namespace weft::web
