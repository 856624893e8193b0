#include "cli/history.h"

#include <fmt/core.h>

#include "cli/job_options.h"
#include "cli/lookup.h"
#include "cli/terminal.h"
#include "cli/times.h"

namespace weft::cli {
namespace {

using Parameter = std::pair<std::string_view, std::string>;

Parameter scope_of_place(Api& api, const std::string& fabric, const std::string& text) {
  const Inventory inventory = Inventory::fetch(api, fabric);
  if (inventory.rails.contains(text)) return {"host", text};
  const Place place = find_place(inventory, text, Rails::kAmbiguous);
  if (place.port) return {"port", to_string(PortId{place.guid, *place.port})};
  return {place.chassis ? "chassis" : "switch", to_string(place.guid)};
}

Parameter scope_of(Api& api, const std::string& fabric, const Call& call) {
  std::vector<Parameter> given;
  for (const std::string_view option : {"--host", "--tier", "--job"}) {
    const std::string name{option};
    if (call.has(name)) given.emplace_back(option.substr(2), call.text(name));
  }
  if (given.size() + (call.has("node") ? 1 : 0) > 1) {
    throw Misuse("give only one of NODE, --host, --tier and --job");
  }
  if (!call.has("--job") && (call.has("--cluster") || call.has("--attempt"))) {
    throw Misuse("--cluster and --attempt go with --job");
  }
  if (call.has("node")) return scope_of_place(api, fabric, call.text("node"));
  return given.empty() ? Parameter{} : given[0];
}

/// Short names, such as `xmit_bytes`, are rates too.
std::string metric_of(const Call& call) {
  const std::string name = call.text("--metric");
  const bool whole = name == "utilization" || name == "stall" || name.ends_with("_per_second");
  return whole ? name : name + "_per_second";
}

}  // namespace

const std::string kHistoryHelp =
    "NODE is a host, a switch or a director, by name or GUID, or one port as NODE/PORT. With no "
    "NODE, --host, --tier or --job, it is about the whole fabric.";

std::vector<Option> history_options(const std::vector<Option>& more) {
  std::vector<Option> options{
      {"node", "NODE", "A host, a switch or a port"},
      hostlist_option("--host", "These hosts' adapters, even if they have left the fabric"),
      {"--tier", "N", "The switches of a tier: 1 for leaves, or 0 for adapters"},
      {"--job", "ID", "A job's hosts, while it ran"},
      cluster_option("--cluster", "The job's cluster"),
      attempt_option("--attempt", "How often the job had been requeued"),
      {"--metric", "NAME", "utilization, stall, errors, or a counter such as xmit_bytes",
       "utilization"},
      time_option("--since", "The start; by default 15m before the end, or the job's"),
      time_option("--until", "The end; by default now")};
  options.insert(options.end(), more.begin(), more.end());
  return options;
}

Json ask_history(const Call& call, const std::string& route, const std::array<Parameter, 3>& own) {
  Api api{call.server};
  const std::string fabric = api.one_fabric(call.fabric);
  Json reply = api.get("/fabrics/" + fabric + route,
                       {scope_of(api, fabric, call),
                        {"cluster", call.text("--cluster")},
                        {"attempt", call.text("--attempt")},
                        {"metric", metric_of(call)},
                        {"from", moment_parameter(call.text("--since"), api.now())},
                        {"to", moment_parameter(call.text("--until"), api.now())},
                        own[0],
                        own[1],
                        own[2]});
  if (const std::int64_t corrupt = reply["corrupt_blocks"].integer(); corrupt > 0) {
    warn(fmt::format("{} left out; weft storage lists them", counted(corrupt, "corrupt block")));
  }
  return reply;
}

std::string with_prefix(double number, std::string_view unit) {
  constexpr std::array<std::string_view, 7> kPrefixes{"", "k", "M", "G", "T", "P", "E"};
  std::size_t prefix = 0;
  for (; number >= 999.5 && prefix + 1 < kPrefixes.size(); ++prefix) number /= 1000;
  const bool bare = prefix == 0 && (unit.empty() || unit.starts_with('/'));
  return fmt::format("{:.3g}{}{}{}", number, bare ? "" : " ", kPrefixes[prefix], unit);
}

std::string describe_value(const Json& value, const std::string& metric) {
  if (value.is_null()) return "-";
  if (!metric.ends_with("_per_second")) return fmt::format("{:.1f}%", 100 * value.number());
  return with_prefix(value.number(), metric.ends_with("_bytes_per_second") ? "B/s" : "/s");
}

std::string describe_coverage(const Json& fraction) {
  return fmt::format("{:.0f}%", 100 * fraction.number());
}

std::string describe_grounds(const Json& reply) {
  const std::string resolution = reply["resolution"].text();
  return fmt::format("{} from {} to {}, from {}", reply["metric"].text(),
                     local_time(reply["from"].number()), local_time(reply["to"].number()),
                     resolution == "raw" ? "raw samples" : resolution + " rollups");
}

}  // namespace weft::cli
