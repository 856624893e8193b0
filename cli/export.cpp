#include "cli/export.h"

#include <fmt/core.h>

#include "cli/command.h"
#include "cli/terminal.h"
#include "model/csv.h"

namespace weft::cli {
namespace {

std::string dot_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : printable(text)) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c;
    if (c == '&') quoted += "amp;";
  }
  return quoted + '"';
}

std::string cell(std::string_view text) { return csv_cell(printable(text)); }

/// The end on the higher tier comes first.
std::pair<PortId, PortId> downwards(const Inventory& inventory, const Inventory::Link& link) {
  const auto height = [&](PortId end) {
    const Inventory::Device& device = inventory.devices.at(end.guid);
    return std::pair{device.is_switch(), device.tier};
  };
  return height(link.a) < height(link.b) ? std::pair{link.b, link.a} : std::pair{link.a, link.b};
}

}  // namespace

std::string to_dot(const Inventory& inventory) {
  std::string text = fmt::format("graph {} {{\n  ranksep=1.5\n  edge [fontsize=8]\n",
                                 dot_string(inventory.fabric));
  std::map<int, std::string> tiers;
  for (const auto& [guid, device] : inventory.devices) {
    text += fmt::format("  \"{}\" [label={}, shape={}]\n", to_string(guid), dot_string(device.name),
                        device.is_switch() ? "box" : "ellipse");
    if (device.tier > 0) tiers[device.tier] += fmt::format(" \"{}\"", to_string(guid));
  }
  for (const auto& [tier, members] : tiers) text += fmt::format("  {{ rank=same;{} }}\n", members);
  for (const Inventory::Link& link : inventory.links) {
    const auto [upper, lower] = downwards(inventory, link);
    text += fmt::format("  \"{}\" -- \"{}\" [taillabel={}, headlabel={}, tooltip=\"{}\"]\n",
                        to_string(upper.guid), to_string(lower.guid), upper.port, lower.port,
                        describe(link.rate));
  }
  return text + "}\n";
}

std::string to_csv(const Inventory& inventory) {
  std::string text =
      "a_name,a_port,a_guid,a_kind,a_host,b_name,b_port,b_guid,b_kind,b_host,lanes,speed\n";
  for (const Inventory::Link& link : inventory.links) {
    const auto [upper, lower] = downwards(inventory, link);
    for (const PortId end : {upper, lower}) {
      const Inventory::Device& device = inventory.devices.at(end.guid);
      text += fmt::format("{},{},{},{},{},", cell(device.name), end.port, to_string(end.guid),
                          cell(device.kind), cell(device.host));
    }
    const auto [lanes, speed] = link.rate;
    text += fmt::format("{},{}\n", lanes == 0 ? "" : std::to_string(lanes),
                        speed == LinkSpeed::kUnknown ? "" : to_string(speed));
  }
  return text;
}

namespace {

int run_export(const Common& common, const std::string& format) {
  Api api{common.server};
  const std::string fabric = api.one_fabric(common.fabric);
  if (common.json) {
    print_json(api.get("/fabrics/" + fabric + "/topology"));
  } else {
    const auto write = format == "slurm" ? to_slurm_topology : format == "dot" ? to_dot : to_csv;
    fmt::print("{}", write(Inventory::fetch(api, fabric)));
  }
  warn_if_stale(api, fabric);
  return kFine;
}

}  // namespace

Command export_command() {
  return {.name = "export",
          .summary = "The topology for Slurm, Graphviz or a spreadsheet",
          .examples = {"weft export --format slurm > topology.conf",
                       "weft export --format dot | dot -Tsvg > fabric.svg"},
          .options = {{.name = "--format",
                       .value = "FORMAT",
                       .help = "What to write",
                       .choices = {"slurm", "dot", "csv"},
                       .excludes = "--json"}},
          .run = [](const Call& call) {
            if (!call.has("--format") && !call.json)
              throw Misuse("--format (slurm, dot or csv) is required");
            return run_export(call, call.text("--format"));
          }};
}

}  // namespace weft::cli
