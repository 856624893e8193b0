#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <fstream>

#include "cli/command.h"
#include "cli/differences.h"
#include "cli/import_files.h"
#include "cli/terminal.h"
#include "cli/times.h"
#include "formats/format_error.h"
#include "formats/text_file.h"
#include "runtime/failure.h"

namespace weft::cli {
namespace {

struct Baseline {
  Inventory inventory;
  bool adapters_by_port = false;
};

Baseline read_baseline(const std::string& path) try {
  const std::string text = formats::plain_text(read_input(path));
  if (text.starts_with('{')) return {Inventory::from_json("", Json::parse(text))};
  const formats::TopologyFile file = formats::read_ibnetdiscover(text);
  for (const std::string& warning : file.warnings) warn(path + ": " + warning);
  return {Inventory::from_topology(file.topology), file.adapters_by_port};
} catch (const formats::FormatError& error) {
  throw std::runtime_error(path + ": " + error.what());
} catch (const BadJson& error) {
  throw Failure(fmt::format("{} is no baseline: {}", path, error.what()),
                "save one with weft diff --save");
}

/// The fabric that has the most nodes in common with the baseline.
const Inventory& counterpart(const std::vector<Inventory>& inventories, const Inventory& baseline) {
  std::multimap<std::ptrdiff_t, const Inventory*, std::greater<>> by_overlap;
  for (const Inventory& inventory : inventories) {
    const auto is_shared = [&](const auto& device) {
      return inventory.devices.contains(device.first);
    };
    by_overlap.emplace(std::ranges::count_if(baseline.devices, is_shared), &inventory);
  }
  const auto& [overlap, best] = *by_overlap.begin();
  if (by_overlap.count(overlap) > 1) {
    throw Failure("the baseline fits no fabric better than the others", "choose one with --fabric");
  }
  return *best;
}

Json to_json(const Difference& difference) {
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  return Json::object({{"kind", difference.kind},
                       {"guid", to_string(difference.guid)},
                       {"port", difference.port},
                       {"name", difference.name},
                       {"before", or_null(difference.before)},
                       {"after", or_null(difference.after)}});
}

std::string describe_size(const Inventory& inventory) {
  return counted(inventory.devices.size(), "node") + " and " +
         counted(inventory.links.size(), "link");
}

Inventory inventory_at(Api& api, const std::string& fabric, const std::string& moment) {
  return Inventory::from_json(fabric,
                              api.get("/fabrics/" + fabric + "/topology", {{"at", moment}}));
}

/// `sides` heads the two columns, and `same` is what to say if there is no difference.
int print_differences(const Call& call, const std::string& fabric,
                      const std::vector<Difference>& differences,
                      const std::pair<std::string, std::string>& sides, const std::string& same) {
  std::vector<Json> list;
  std::ranges::transform(differences, std::back_inserter(list), to_json);
  if (call.json) {
    print_json(Json::object({{"fabric", fabric}, {"differences", list}}));
  } else if (call.csv) {
    print_csv(list);
  } else if (differences.empty()) {
    print_line(same);
  } else {
    Table table{{"CHANGE", "WHERE", sides.first, sides.second}};
    for (const Difference& one : differences) {
      table.add({one.kind, one.name, one.before.empty() ? "-" : one.before,
                 one.after.empty() ? "-" : one.after});
    }
    table.print();
  }
  return differences.empty() ? kFine : kNotFine;
}

std::string heading_for(const std::string& moment) {
  return moment.empty() ? "NOW" : local_time(std::stod(moment));
}

int compare_with_baseline(const Call& call) {
  auto [before, adapters_by_port] = read_baseline(call.text("baseline"));
  Api api{call.server};
  const std::string to = moment_parameter(call.text("--to"), api.now());
  Inventory after = counterpart(fetch_inventories(api, call.fabric), before);
  if (!to.empty()) after = inventory_at(api, after.fabric, to);
  if (adapters_by_port) recover_node_guids(before, after);
  const int status = print_differences(
      call, after.fabric, find_differences(before, after), {"BASELINE", heading_for(to)},
      fmt::format("{} matches the baseline: {}.", after.fabric, describe_size(after)));
  if (to.empty()) warn_if_stale(api, after.fabric);
  return status;
}

int compare_times(const Call& call) {
  Api api{call.server};
  const std::string fabric = api.one_fabric(call.fabric);
  const std::string from = moment_parameter(call.text("--from"), api.now());
  const std::string to = moment_parameter(call.text("--to"), api.now());
  const Inventory before = inventory_at(api, fabric, from);
  const Inventory after = inventory_at(api, fabric, to);
  std::vector<Difference> differences = find_differences(before, after);
  const Json reroutes = api.get("/fabrics/" + fabric + "/reroutes", {{"from", from}, {"to", to}});
  for (const Json& rerouted : reroutes["switches"].items()) {
    const Guid guid = guid_from(rerouted["guid"]);
    const auto entries = static_cast<std::size_t>(rerouted["entries"].integer());
    differences.push_back({.kind = "routes_changed",
                           .guid = guid,
                           .name = after.name_of(guid),
                           .after = counted(entries, "entry differs", "entries differ")});
  }
  const int status = print_differences(
      call, fabric, differences, {heading_for(from), heading_for(to)},
      fmt::format("{} is the same at both times: {}.", fabric, describe_size(after)));
  if (to.empty()) warn_if_stale(api, fabric);
  return status;
}

int save_baseline(const Common& common, const std::string& path) {
  Api api{common.server};
  const std::string fabric = api.one_fabric(common.fabric);
  const Json topology = api.get("/fabrics/" + fabric + "/topology");
  const Inventory inventory = Inventory::from_json(fabric, topology);
  std::ofstream file{path};
  if (!(file << topology.serialize() << '\n' << std::flush)) {
    throw Failure(fmt::format("cannot write {}: {}", path, describe_errno(errno)),
                  "choose another place");
  }
  if (common.json) {
    print_json(Json::object({{"fabric", fabric},
                             {"nodes", inventory.devices.size()},
                             {"links", inventory.links.size()}}));
  } else {
    print_line(fmt::format("Saved {} of {} in {}.", describe_size(inventory), fabric, path));
  }
  warn_if_stale(api, fabric);
  return kFine;
}

int run_diff(const Call& call) {
  if (call.has("--from") && call.has("baseline"))
    throw Misuse("--from takes the place of a baseline");
  if (call.has("--save")) {
    if (call.has("--from") || call.has("--to")) throw Misuse("--save takes no time");
    return save_baseline(call, call.text("--save"));
  }
  if (call.has("--from")) return compare_times(call);
  if (!call.has("baseline")) throw Misuse("a baseline, --from or --save is required");
  return compare_with_baseline(call);
}

}  // namespace

Command diff_command() {
  return {
      .name = "diff",
      .summary = "How the fabric differs from a saved baseline, or between two times",
      .details =
          "Between two times, forwarding tables are compared too. Exit status: 0 the same; 1 "
          "different; 3 it could not be compared. " +
          kTimeHelp,
      .examples = {"weft diff --from yesterday", "weft diff --from 08:00 --to 09:30",
                   "weft diff --save good.json", "weft diff good.json", "weft diff as-built.topo"},
      .options = {{"baseline", "FILE", "A file from --save, or ibnetdiscover's output"},
                  {.name = "--save",
                   .value = "FILE",
                   .help = "Save the fabric as it is now",
                   .excludes = "baseline"},
                  time_option("--from", "Instead of a baseline, the fabric as it was then"),
                  time_option("--to", "Compare with the fabric as it was then, not as it is now")},
      .run = run_diff,
      .status_on_failure = kCannotTell,
      .takes_csv = true};
}

}  // namespace weft::cli
