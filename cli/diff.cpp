#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <fstream>

#include "cli/command.h"
#include "cli/differences.h"
#include "cli/import_files.h"
#include "cli/terminal.h"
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

int run_diff(const Common& common, const std::string& baseline) {
  auto [before, adapters_by_port] = read_baseline(baseline);
  Api api{common.server};
  const std::vector<Inventory> inventories = fetch_inventories(api, common.fabric);
  const Inventory& after = counterpart(inventories, before);
  if (adapters_by_port) recover_node_guids(before, after);
  const std::vector<Difference> differences = find_differences(before, after);
  if (common.json) {
    std::vector<Json> list;
    std::ranges::transform(differences, std::back_inserter(list), to_json);
    print_json(Json::object({{"fabric", after.fabric}, {"differences", list}}));
  } else if (differences.empty()) {
    print_line(fmt::format("{} matches the baseline: {}.", after.fabric, describe_size(after)));
  } else {
    Table table{{"CHANGE", "WHERE", "BASELINE", "NOW"}};
    for (const Difference& one : differences) {
      table.add({one.kind, one.name, one.before.empty() ? "-" : one.before,
                 one.after.empty() ? "-" : one.after});
    }
    table.print();
  }
  warn_if_stale(api, after.fabric);
  return differences.empty() ? kFine : kNotFine;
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

}  // namespace

Command diff_command() {
  return {
      .name = "diff",
      .summary = "How the fabric differs from a saved baseline",
      .details = "Exit status: 0 the same; 1 different; 3 it could not be compared.",
      .examples = {"weft diff --save good.json", "weft diff good.json", "weft diff as-built.topo"},
      .options = {{"baseline", "FILE", "A file from --save, or ibnetdiscover's output"},
                  {.name = "--save",
                   .value = "FILE",
                   .help = "Save the fabric as it is now",
                   .excludes = "baseline"}},
      .run =
          [](const Call& call) {
            if (call.has("--save")) return save_baseline(call, call.text("--save"));
            if (!call.has("baseline")) throw Misuse("a baseline or --save is required");
            return run_diff(call, call.text("baseline"));
          },
      .status_on_failure = kCannotTell};
}

}  // namespace weft::cli
