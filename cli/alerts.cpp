#include <fmt/core.h>

#include <algorithm>

#include "cli/api.h"
#include "cli/command.h"
#include "cli/figures.h"
#include "cli/terminal.h"
#include "cli/times.h"

namespace weft::cli {
namespace {

/// Prints the reply if --json or --csv asks for it, and returns whether it did.
bool print_as_data(const Call& call, const Json& reply, std::string_view rows) {
  if (call.json) print_json(reply);
  if (call.csv) print_csv(reply[rows]);
  return call.json || call.csv;
}

Json fetch_alerts(Api& api, const Call& call, const std::string& path, const std::string& from = {},
                  const std::string& to = {}) {
  if (!call.fabric.empty()) api.one_fabric(call.fabric);
  return api.get(path, {{"from", from},
                        {"to", to},
                        {"fabric", call.fabric},
                        {"rule", call.text("--rule")},
                        {"job", call.text("--job")},
                        {"limit", call.text("--limit")}});
}

std::string with_silence(const std::string& state, const Json& alert) {
  return alert["silenced"].flag() ? state + ", silenced" : state;
}

int list_open(const Call& call) {
  Api api{call.server};
  const Json reply = fetch_alerts(api, call, "/alerts");
  if (print_as_data(call, reply, "alerts")) return kFine;
  Table table{{"SINCE", "STATE", "SEVERITY", "FABRIC", "RULE", "WHAT"}};
  for (const Json& alert : reply["alerts"].items()) {
    table.add({local_time(alert["since"].number()), with_silence(alert["state"].text(), alert),
               alert["severity"].text(), alert["fabric"].text(), alert["rule"].text(),
               alert["message"].text()});
  }
  reply["alerts"].items().empty() ? print_line("No alert is firing or pending.") : table.print();
  if (reply["truncated"].flag()) warn("more alerts are left out; raise --limit");
  for (const Json& receiver : api.get("/alerts/receivers")["receivers"].items()) {
    if (receiver["error"].is_null()) continue;
    warn(fmt::format("alerts do not reach {}: {}", receiver["address"].text(),
                     receiver["error"].text()));
  }
  return kFine;
}

int list_history(const Call& call) {
  Api api{call.server};
  const double until = parse_moment(call.text("--until"), api.now()).value_or(api.now());
  const double since =
      parse_moment(call.text("--since"), api.now()).value_or(std::max(until - 7 * kOneDay, 0.0));
  if (since > until) throw Misuse("--since is later than --until, or than now");
  const Json reply = fetch_alerts(api, call, "/alerts/history", fmt::format("{:.3f}", since),
                                  moment_parameter(call.text("--until"), api.now()));
  if (print_as_data(call, reply, "alerts")) return kFine;
  std::vector<Json> alerts = reply["alerts"].items();
  std::ranges::reverse(alerts);
  Table table{{"FIRED", "LASTED", "OUTCOME", "SEVERITY", "FABRIC", "RULE", "WHAT"}};
  for (const Json& alert : alerts) {
    const double fired = alert["fired"].number();
    const double last = alert["ended"].is_null() ? api.now() : alert["ended"].number();
    table.add({local_time(fired), describe_span(std::max(last - fired, 0.0)),
               with_silence(alert["ending"].text_or("firing"), alert), alert["severity"].text(),
               alert["fabric"].text(), alert["rule"].text(), alert["message"].text()});
  }
  alerts.empty() ? print_line(fmt::format("No alert since {} matches.", local_time(since)))
                 : table.print();
  if (reply["truncated"].flag()) warn("earlier alerts are left out; raise --limit");
  return kFine;
}

std::string condition_of(const Json& rule) {
  if (rule["metric"].is_null()) return "a health incident is open";
  const char* side = rule["above"].is_null() ? "below" : "above";
  const double lasting = rule["for_seconds"].number();
  return fmt::format("a {}'s {} is {} {:g}{}", rule["on"].text(), rule["metric"].text(), side,
                     rule[side].number(), lasting > 0 ? " for " + describe_span(lasting) : "");
}

int list_rules(const Call& call) {
  const Json reply = Api{call.server}.get("/alerts/rules");
  if (print_as_data(call, reply, "rules")) return kFine;
  Table table{{"RULE", "SEVERITY", "FIRING", "PENDING", "OMITTED", "WHEN"}};
  for (const Json& rule : reply["rules"].items()) {
    table.add({rule["name"].text(), rule["severity"].text(), as_count(rule["firing"]),
               as_count(rule["pending"]), as_count(rule["omitted"]), condition_of(rule)});
  }
  reply["rules"].items().empty()
      ? print_line("There is no rule; add an [[alert]] to weftd's settings.")
      : table.print();
  return kFine;
}

int list_receivers(const Call& call) {
  const Json reply = Api{call.server}.get("/alerts/receivers");
  if (print_as_data(call, reply, "receivers")) return kFine;
  Table table{{"RECEIVER", "ADDRESS", "DELIVERED", "WAITING", "DROPPED", "STATE"}};
  for (const Json& receiver : reply["receivers"].items()) {
    table.add({receiver["name"].text(), receiver["address"].text(), as_count(receiver["delivered"]),
               as_count(receiver["waiting"]), as_count(receiver["dropped"]),
               receiver["error"].text_or(receiver["last_success"].is_null() ? "not tried yet"
                                                                            : "works")});
  }
  reply["receivers"].items().empty()
      ? print_line("Alerts go nowhere; set alertmanager or alert_webhook in weftd's settings.")
      : table.print();
  return kFine;
}

}  // namespace

Command alerts_command() {
  const Option rule{"--rule", "NAME", "Only one rule's, or one kind of incident"};
  const Option job{"--job", "ID", "Only those about one job"};
  const Option limit = number_option("--limit", "At most so many", 1000, 1, 10000);
  const Command history{
      .name = "history",
      .summary = "The alerts that have fired",
      .details = kTimeHelp,
      .examples = {"weft alerts history --since 30d --rule JobSlowed"},
      .options = {time_option("--since",
                              "Leave out what ended before this; by default a week before --until"),
                  time_option("--until", "Leave out what fired after this"), rule, job, limit},
      .run = list_history,
      .takes_csv = true};
  const Command rules{.name = "rules",
                      .summary = "The rules that are in force",
                      .examples = {"weft alerts rules"},
                      .run = list_rules,
                      .takes_fabric = false,
                      .takes_csv = true};
  const Command receivers{.name = "receivers",
                          .summary = "Where alerts go, and whether they arrive",
                          .examples = {"weft alerts receivers"},
                          .run = list_receivers,
                          .takes_fabric = false,
                          .takes_csv = true};
  return {.name = "alerts",
          .summary = "The alerts that are firing or pending, their history, rules and receivers",
          .details = "Rules and receivers are among weftd's settings. weft silence mutes alerts.",
          .examples = {"weft alerts", "weft alerts --job 4242", history.examples[0],
                       receivers.examples[0]},
          .options = {rule, job, limit},
          .run = list_open,
          .takes_csv = true,
          .subcommands = {history, rules, receivers}};
}

}  // namespace weft::cli
