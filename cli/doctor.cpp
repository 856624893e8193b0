#include "cli/doctor.h"

#include <algorithm>
#include <array>

#include "cli/terminal.h"

namespace weft::cli {
namespace {

using doctor::Finding;
using doctor::Result;

const char* name_of(Result result) {
  return std::array{"ok", "skipped", "warning", "failed"}[std::size_t(result)];
}

void print_findings(const doctor::Findings& findings) {
  Table table;
  for (const Finding& finding : findings) {
    table.add({name_of(finding.result), finding.check, finding.message});
    if (!finding.fix.empty()) table.add({"", "", "fix: " + finding.fix});
  }
  table.print();
}

Json to_json(const doctor::Findings& findings) {
  std::vector<Json> rows;
  for (const Finding& finding : findings) {
    rows.push_back(Json::object({{"check", finding.check},
                                 {"result", name_of(finding.result)},
                                 {"message", finding.message},
                                 {"fix", finding.fix.empty() ? Json{} : Json{finding.fix}}}));
  }
  return rows;
}

int run_doctor(const Call& call) {
  doctor::Findings findings;
  doctor::examine_host(call, findings);
  const std::unique_ptr<Api> api = doctor::examine_server(call, findings);
  doctor::examine_scheduler(api.get(), findings);

  const bool fine = std::ranges::count(findings, Result::kFailed, &Finding::result) == 0;
  if (call.json) {
    print_json(Json::object({{"ok", fine}, {"findings", to_json(findings)}}));
  } else if (call.csv) {
    print_csv(to_json(findings));
  } else {
    print_findings(findings);
  }
  return fine ? kFine : kNotFine;
}

}  // namespace

Command doctor_command() {
  return {
      .name = "doctor",
      .summary = "Check the installation, and say what to fix",
      .details =
          "It checks this host's adapter and permissions, the server, the clocks, the scheduler's "
          "hooks, and that the scheduler's hosts are on a fabric. It changes nothing, and exits "
          "with 1 if a check failed. Run as root on weftd's host, it needs no token.",
      .examples = {"sudo weft doctor", "weft doctor --token-file viewer.token --json"},
      .options = {{"--collector-user", "NAME",
                   "Who must be able to open the MAD device; weft-collector, or else you"},
                  {"--socket", "PATH", "weft-node's", "/run/weft/node.sock"},
                  {"--sys-dir", "DIR", "The host's /sys", "/sys"},
                  {"--dev-dir", "DIR", "The host's /dev", "/dev"}},
      .run = run_doctor,
      .status_on_failure = kCannotTell,
      .takes_fabric = false,
      .takes_csv = true};
}

}  // namespace weft::cli
