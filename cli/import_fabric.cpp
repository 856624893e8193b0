#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "cli/import_files.h"
#include "cli/importer.h"
#include "cli/inventory.h"
#include "cli/route_census.h"
#include "cli/terminal.h"
#include "runtime/clock.h"
#include "runtime/failure.h"
#include "wire/codec.h"
#include "wire/spool.h"

namespace weft::cli {
namespace {

/// Tables of switches that the topology lacks would lead nowhere.
void drop_foreign_tables(ImportedFiles& files, const std::string& where,
                         const std::function<bool(Guid)>& is_known) {
  std::vector<std::string> foreign;
  std::erase_if(files.tables, [&](const ImportedFiles::Table& table) {
    if (is_known(table.saved.table.switch_guid)) return false;
    foreign.push_back(table.saved.description);
    return true;
  });
  if (foreign.empty()) return;
  if (files.tables.empty()) {
    throw Failure(fmt::format("none of the tables is for a switch of {}", where),
                  "give the topology and the tables of the same subnet, or another --fabric");
  }
  files.warnings.push_back(fmt::format("left out {}, for switches that are not in {}: {}",
                                       counted(foreign.size(), "table"), where,
                                       listed(foreign, 4)));
}

/// Looks at what the server has under this name, which the ingest token cannot.
void check_destination(Api& api, const std::string& fabric, ImportedFiles& files) try {
  const std::vector<Json> known = api.status()["fabrics"].items();
  const auto found =
      std::ranges::find(known, fabric, [](const Json& one) { return one["name"].text(); });
  if (found != known.end() && !(*found)["imported"].flag()) {
    throw Failure(fmt::format("the fabric '{}' belongs to a collector", fabric),
                  "import under another name with --fabric");
  }
  if (files.topology) return;
  const Inventory inventory = found == known.end() ? Inventory{} : Inventory::fetch(api, fabric);
  if (inventory.devices.empty()) {
    files.warnings.push_back(
        fmt::format("the fabric '{}' has no topology yet; import one too", fabric));
    return;
  }
  drop_foreign_tables(files, fmt::format("the fabric '{}'", fabric),
                      [&](Guid guid) { return inventory.devices.contains(guid); });
} catch (const Refusal& refusal) {
  if (refusal.status() != 403) throw;
}

Routes routes_of(const ImportedFiles& files) {
  Routes routes;
  for (const auto& [file, saved] : files.tables) {
    routes[saved.table.switch_guid] = std::make_shared<const ForwardingTable>(saved.table);
  }
  return routes;
}

/// One batch, so that the server stores all of it or none.
void send(Api& api, const std::string& fabric, const ImportedFiles& files) {
  Batch batch{wire::new_sender_id(), 1};
  const Time at = now();
  if (files.topology) {
    batch.records.emplace_back(
        TopologyRecord{.fabric = fabric,
                       .at = at,
                       .topology = std::make_shared<const Topology>(*files.topology),
                       .imported = true});
  }
  RoutesRecord routes{fabric, at};
  for (const auto& [guid, table] : routes_of(files)) routes.tables.push_back(table);
  if (!routes.tables.empty()) batch.records.emplace_back(std::move(routes));
  api.ingest(wire::encode(batch));
}

Json summarize_topology(const Topology& topology) {
  const auto count = [&](NodeKind kind) {
    return std::ranges::count(topology.nodes(), kind, &Node::kind);
  };
  return Json::object({{"switches", count(NodeKind::kSwitch)},
                       {"adapters", count(NodeKind::kAdapter)},
                       {"aggregation_nodes", count(NodeKind::kAggregation)},
                       {"routers", count(NodeKind::kRouter)},
                       {"links", topology.port_count() / 2}});
}

Json summarize_pairs(const ImportedFiles& files) {
  using enum TraceOutcome;
  auto outcomes = trace_all_pairs(*files.topology, routes_of(files));
  return Json::object({{"arrive", outcomes[kDelivered]},
                       {"no_route", outcomes[kDeadEnd] + outcomes[kNoAddress]},
                       {"no_table", outcomes[kTableUnknown]},
                       {"loop", outcomes[kLoop]},
                       {"wrong_node", outcomes[kWrongNode]}});
}

struct Noun {
  const char* field;
  const char* one;
  const char* many;
};

/// The counts that are not zero.
std::string describe_counts(const Json& counts, std::initializer_list<Noun> nouns) {
  std::vector<std::string> parts;
  for (const auto& [field, one, many] : nouns) {
    if (const auto count = counts[field].integer(); count > 0)
      parts.push_back(counted(count, one, many));
  }
  return parts.empty() ? "none" : listed(parts);
}

void print_summary(const Json& summary) {
  const std::string fabric = summary["fabric"].text();
  print_line(summary["stored"].flag() ? fmt::format("Imported into the fabric '{}':", fabric)
                                      : "Read, and not stored:");
  Table table;
  if (const Json topology = summary["topology"]; !topology.is_null()) {
    table.add({"Topology", describe_counts(topology, {{"switches", "switch", "switches"},
                                                      {"adapters", "adapter", "adapters"},
                                                      {"aggregation_nodes", "aggregation node",
                                                       "aggregation nodes"},
                                                      {"routers", "router", "routers"},
                                                      {"links", "link", "links"}})});
  }
  table.add({"Routes",
             describe_counts(summary, {{"tables", "forwarding table", "forwarding tables"},
                                       {"damaged_tables", "of them damaged", "of them damaged"}})});
  if (const Json pairs = summary["pairs"]; !pairs.is_null()) {
    table.add(
        {"Pairs", describe_counts(
                      pairs, {{"arrive", "arrives", "arrive"},
                              {"no_route", "has no route", "have no route"},
                              {"no_table", "needs a missing table", "need a missing table"},
                              {"loop", "loops", "loop"},
                              {"wrong_node", "reaches the wrong node", "reach the wrong node"}})});
  }
  table.print("  ");
}

}  // namespace

void import_fabric(const Call& call, const std::vector<std::string>& paths) {
  const bool dry_run = call.has("--dry-run");
  const std::string fabric = call.fabric.empty() ? "imported" : call.fabric;
  ImportedFiles files = read_import_files(paths);
  if (files.topology) {
    drop_foreign_tables(files, files.topology_file,
                        [&](Guid guid) { return files.topology->index_of(guid).has_value(); });
  }
  if (!dry_run) {
    Api api{call.server};
    check_destination(api, fabric, files);
    send(api, fabric, files);
  }
  std::size_t damaged = 0;
  for (const auto& [file, saved] : files.tables) {
    if (saved.damage.empty()) continue;
    ++damaged;
    files.warnings.push_back(fmt::format(
        "{}: the table of '{}' is damaged ({}); routes through it may be wrong, so save it again",
        file, saved.description, listed(saved.damage)));
  }
  const Json summary = Json::object(
      {{"fabric", fabric},
       {"stored", !dry_run},
       {"topology", files.topology ? summarize_topology(*files.topology) : Json()},
       {"tables", files.tables.size()},
       {"damaged_tables", damaged},
       {"pairs", files.topology && !files.tables.empty() ? summarize_pairs(files) : Json()},
       {"warnings", files.warnings}});
  for (const std::string& warning : files.warnings) warn(warning);
  call.json ? print_json(summary) : print_summary(summary);
}

}  // namespace weft::cli
