#include <fmt/core.h>

#include "cli/command.h"
#include "cli/lookup.h"
#include "cli/terminal.h"
#include "cli/times.h"
#include "model/hostlist.h"
#include "model/time.h"

namespace weft::cli {
namespace {

std::string describe_matchers(const Json& silence) {
  std::vector<std::string> parts;
  for (const char* matcher : {"fabric", "rule", "kind", "host", "guid"}) {
    if (!silence[matcher].is_null()) parts.push_back(silence[matcher].text());
  }
  if (!silence["port"].is_null()) parts.back() += '/' + silence["port"].serialize();
  if (!silence["job"].is_null()) parts.push_back("job " + silence["job"].text());
  return listed(parts);
}

int print_silences(const Call& call, const Json& silences) {
  if (call.json) {
    print_json(Json::object({{"silences", silences}}));
  } else if (call.csv) {
    print_csv(silences);
  } else if (silences.items().empty()) {
    print_line("Nothing is silenced.");
  } else {
    Table table{{"ID", "UNTIL", "WHAT", "COMMENT"}};
    for (const Json& silence : silences.items()) {
      table.add({silence["id"].serialize(), local_time(silence["until"].number()),
                 describe_matchers(silence), silence["comment"].text()});
    }
    table.print();
  }
  return kFine;
}

int list_silences(const Call& call) {
  return print_silences(call, Api{call.server}.get("/silences")["silences"]);
}

int add_silences(const Call& call) {
  if (!call.has("--hosts") && !call.has("--node") && !call.has("--kind") && !call.has("--rule") &&
      !call.has("--job") && call.fabric.empty()) {
    throw Misuse("say what to silence with --hosts, --node, --kind, --rule, --job or --fabric");
  }
  Api api{call.server};
  Json silence =
      Json::object({{"until", api.now() + Seconds{*parse_duration(call.text("--for"))}.count()},
                    {"fabric", call.fabric},
                    {"kind", call.text("--kind")},
                    {"rule", call.text("--rule")},
                    {"job", call.text("--job")},
                    {"comment", call.text("--comment")}});
  if (call.has("--node")) {
    const std::vector<Inventory> inventories = fetch_inventories(api, call.fabric);
    const std::string node = call.text("--node");
    const Place place = find_place(fabric_with(inventories, {node}), node, Rails::kAmbiguous);
    silence = silence.with({{"guid", to_string(place.guid)}, {"port", place.port}});
  }
  std::vector<Json> added;
  for (const std::string& host :
       call.has("--hosts") ? expand_hostlist(call.text("--hosts")) : std::vector<std::string>{""}) {
    added.push_back(api.post("/silences", silence.with({{"host", host}})));
  }
  return print_silences(call, added);
}

int end_silences(const Call& call) {
  Api api{call.server};
  for (const std::string& id : call.texts("id")) api.remove("/silences/" + id);
  return kFine;
}

std::string check_length(const std::string& text) {
  return parse_duration(text) >= std::chrono::seconds{1}
             ? ""
             : "'" + text + "' is not a length of time such as 4h";
}

}  // namespace

Command silence_command() {
  Option id = number_option("id", "From the list", 0, 0, std::numeric_limits<std::uint32_t>::max());
  id.fallback.clear();
  id.required = id.many = true;
  const Command add{
      .name = "add",
      .summary = "Silence the events and alerts that fit all that is given",
      .details = kNodeHelp,
      .examples = {"weft silence add --hosts 'n[001-018]' --for 4h --comment 'rack 1 is off'",
                   "weft silence add --node leaf3/17 --kind port_errors --for 7d",
                   "weft silence add --rule JobSlowed --job 4242 --for 12h"},
      .options = {{.name = "--for",
                   .value = "DURATION",
                   .help = "How long it lasts",
                   .fallback = "1h",
                   .check = check_length},
                  hostlist_option("--hosts", "Events that affect these hosts"),
                  {"--node", "NODE", "Events at this node or port"},
                  {"--kind", "KIND", "Events of one kind, such as link_down"},
                  {"--rule", "NAME", "Alerts of one rule"},
                  {"--job", "ID", "Alerts about one job"},
                  {"--comment", "TEXT", "Why"}},
      .run = add_silences};
  const Command end{.name = "end",
                    .summary = "End silences now",
                    .examples = {"weft silence end 7 8"},
                    .options = {id},
                    .run = end_silences,
                    .takes_fabric = false,
                    .takes_json = false};
  return {.name = "silence",
          .summary = "List, add or end silences, for planned work and known faults",
          .examples = {"weft silence", add.examples[0], end.examples[0]},
          .run = list_silences,
          .takes_fabric = false,
          .takes_csv = true,
          .subcommands = {add, end}};
}

}  // namespace weft::cli
