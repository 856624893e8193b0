#include "daemon/ranking.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace weft::daemon {
namespace {

using Group = web::TopChoice::Group;
using Row = web::Ranking::Row;

struct Identity {
  std::string name;
  std::string host;
  bool is_switch = false;
};

/// A node that came and went within the range has only its GUID.
Identity identify(Guid guid, Layouts& layouts) {
  const FabricLayout* layout =
      layouts.find([&](const FabricLayout& one) { return one.topology->find(guid) != nullptr; });
  if (layout == nullptr) return {to_string(guid)};
  const NodeIndex index = *layout->topology->index_of(guid);
  return {layout->names[index], layout->hosts.host_of(index),
          layout->topology->nodes()[index].kind == NodeKind::kSwitch};
}

std::vector<Row> grouped(const PortSummaries& ports, Group group, Layouts& layouts) {
  std::map<std::pair<std::string, Guid>, Row> groups;
  for (const auto& [port, summary] : ports) {
    const auto [name, host, is_switch] = identify(port.guid, layouts);
    if (group == Group::kSwitch ? !is_switch : host.empty()) continue;
    const Row row = group == Group::kHost ? Row{.name = host, .host = host}
                                          : Row{.guid = port.guid, .name = name};
    Row& sum = groups.try_emplace({row.host, row.guid.value_or(Guid{})}, row).first->second;
    sum.summary.join(summary);
    ++sum.ports;
  }
  std::vector<Row> rows;
  rows.reserve(groups.size());
  for (auto& [key, row] : groups) rows.push_back(std::move(row));
  return rows;
}

}  // namespace

std::vector<Row> rank(const PortSummaries& ports, Metric metric, const web::TopChoice& choice,
                      Layouts& layouts) {
  std::vector<Row> rows;
  if (choice.group == Group::kPort) {
    for (const auto& [port, summary] : ports) {
      rows.push_back({.guid = port.guid, .port = port.port, .ports = 1, .summary = summary});
    }
  } else {
    rows = grouped(ports, choice.group, layouts);
  }
  const auto order = [&](const Row& row) {
    const double mean = row.summary.mean(metric);
    return std::tuple{choice.by_peak ? -row.summary.peak() : -mean, -mean, row.guid, row.port,
                      std::string_view{row.name}};
  };
  const auto end = rows.begin() + std::min<std::ptrdiff_t>(choice.limit, std::ssize(rows));
  std::ranges::partial_sort(rows, end, {}, order);
  rows.erase(end, rows.end());
  for (Row& row : rows) {
    if (choice.group != Group::kPort) break;
    const Identity node = identify(*row.guid, layouts);
    row.name = node.name;
    row.host = node.host;
  }
  return rows;
}

}  // namespace weft::daemon
