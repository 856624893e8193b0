#include <fmt/core.h>

#include <algorithm>

#include "cli/command.h"
#include "cli/lookup.h"
#include "cli/terminal.h"
#include "runtime/failure.h"

namespace weft::cli {
namespace {

/// A GUID need not be on any fabric: the node may be off, or not yet installed.
Guid find_node(Api& api, const Common& common, const std::string& text) {
  if (const auto guid = typed_guid(text)) return *guid;
  const std::vector<Inventory> inventories = fetch_inventories(api, common.fabric);
  const Place place = find_place(fabric_with(inventories, {text}), text, Rails::kAmbiguous);
  if (place.port) throw Failure("a label belongs to a node", "leave out the port");
  return place.guid;
}

std::optional<Json> label_of(Api& api, Guid guid) {
  for (const Json& label : api.get("/labels")["labels"].items()) {
    if (guid_from(label["guid"]) == guid) return label;
  }
  return std::nullopt;
}

std::string describe_label(const Json& label) {
  std::vector<std::string> parts;
  for (const char* field : {"name", "host"}) {
    if (!label[field].is_null())
      parts.push_back(fmt::format("{} '{}'", field, label[field].text()));
  }
  return listed(parts);
}

/// What is left empty stays as it was.
struct Label {
  std::string name;
  std::string host;
};

int list_labels(const Common& common) {
  Api api{common.server};
  std::vector<Json> labels = api.get("/labels")["labels"].items();
  std::map<Guid, std::string> descriptions;
  if (!common.fabric.empty() || !api.status()["fabrics"].items().empty()) {
    for (const Inventory& inventory : fetch_inventories(api, common.fabric)) {
      for (const auto& [guid, device] : inventory.devices) descriptions[guid] = device.description;
      descriptions.insert(inventory.chassis.begin(), inventory.chassis.end());
    }
  }
  if (!common.fabric.empty()) {
    std::erase_if(labels, [&](const Json& label) {
      return !descriptions.contains(guid_from(label["guid"]));
    });
  }
  if (common.json) {
    print_json(Json::object({{"labels", labels}}));
  } else if (common.csv) {
    print_csv(labels);
  } else if (labels.empty()) {
    print_line("No label is set.");
  } else {
    Table table{{"GUID", "NAME", "HOST", "DESCRIPTION"}};
    for (const Json& label : labels) {
      const auto found = descriptions.find(guid_from(label["guid"]));
      table.add({label["guid"].text(), label["name"].text_or("-"), label["host"].text_or("-"),
                 found == descriptions.end() ? "(on no fabric now)" : found->second});
    }
    table.print();
  }
  return kFine;
}

int set_label(const Common& common, const std::string& node, const Label& label) {
  Api api{common.server};
  const Guid guid = find_node(api, common, node);
  const std::optional<Json> earlier = label_of(api, guid);
  const auto merged = [&](std::string_view field, const std::string& given) {
    return std::pair{field, !given.empty() ? Json(given) : earlier ? (*earlier)[field] : Json()};
  };
  const Json body = Json::object({merged("name", label.name), merged("host", label.host)});
  api.put("/labels/" + to_string(guid), body);
  if (common.json) {
    print_json(body.with({{"guid", to_string(guid)}}));
  } else {
    print_line(fmt::format("{} now has the {}.", to_string(guid), describe_label(body)));
  }
  return kFine;
}

/// A label's name leads to its node also while that is on no fabric.
Guid find_labelled_node(Api& api, const Common& common, const std::string& text) {
  std::vector<Json> named = api.get("/labels")["labels"].items();
  std::erase_if(named, [&](const Json& label) { return label["name"].text_or("") != text; });
  const bool settled =
      named.size() == 1 && !text.empty() && common.fabric.empty() && !typed_guid(text);
  return settled ? guid_from(named[0]["guid"]) : find_node(api, common, text);
}

int remove_label(const Common& common, const std::string& node) {
  Api api{common.server};
  const Guid guid = find_labelled_node(api, common, node);
  const std::optional<Json> label = label_of(api, guid);
  if (!label) throw Failure(fmt::format("'{}' has no label", node), "weft label lists them");
  api.remove("/labels/" + to_string(guid));
  if (common.json) {
    print_json(*label);
  } else {
    print_line(fmt::format("{} no longer has the {}.", to_string(guid), describe_label(*label)));
  }
  return kFine;
}

}  // namespace

Command label_command() {
  const Option node{
      .name = "node", .value = "NODE", .help = "A host, a name or a GUID", .required = true};
  const Command list{.name = "list",
                     .summary = "List the labels, which is the default",
                     .run = list_labels,
                     .takes_csv = true};
  const Command set{.name = "set",
                    .summary = "Set a node's name, its host or both",
                    .examples = {"weft label set 0x0002c90300b00010 --name leaf-a3",
                                 "weft label set 0x0002c90300c00040 --host n4"},
                    .options = {node,
                                {"--name", "NAME", "What to call it"},
                                {"--host", "HOST", "The host that the adapter is in"}},
                    .run = [](const Call& call) {
                      if (!call.has("--name") && !call.has("--host"))
                        throw Misuse("--name or --host is required");
                      return set_label(call, call.text("node"),
                                       {call.text("--name"), call.text("--host")});
                    }};
  const Command remove{
      .name = "remove",
      .summary = "Remove a node's label",
      .examples = {"weft label remove leaf-a3"},
      .options = {node},
      .run = [](const Call& call) { return remove_label(call, call.text("node")); }};
  return {.name = "label",
          .summary = "Name nodes, or say which host an adapter is in",
          .examples = {set.examples[0], set.examples[1], remove.examples[0]},
          .run = list_labels,
          .takes_csv = true,
          .subcommands = {list, set, remove}};
}

}  // namespace weft::cli
