#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "cli/doctor.h"
#include "cli/hostlist.h"
#include "cli/terminal.h"
#include "collectors/scheduler/client_program.h"
#include "model/naming.h"

namespace weft::cli::doctor {
namespace {

using scheduler::lines_from;

/// `weft sync` has had two turns by then.
constexpr double kSecondsToLearnOfJob = 130;
constexpr std::size_t kJobsToLookUp = 10;

/// Whether the hooks or the timer really get through.
Finding examine_jobs(Api& api) {
  // To a user, the jobs of others look just as if weftd lacked them.
  if (api.get("/session")["role"].text() == "user") {
    return {"jobs", Result::kSkipped,
            "to look for everybody's, give --token-file a viewer's token"};
  }
  std::vector<std::string> unknown;
  std::size_t tried = 0;
  for (const std::string& line :
       lines_from({"squeue", "--noheader", "--states=RUNNING", "--sort=-S", "--format=%A %S"})) {
    std::string id;
    double started = 0;
    if (!(std::istringstream{line} >> id >> started)) continue;
    if (started > api.now() - kSecondsToLearnOfJob) continue;
    try {
      api.get("/jobs/" + percent_encoded(id));
    } catch (const Refusal& refusal) {
      if (refusal.status() != 404) throw;
      unknown.push_back(id);
    }
    if (++tried == kJobsToLookUp) break;
  }
  if (tried == 0) return {"jobs", Result::kSkipped, "none has been running for two minutes"};
  if (unknown.empty()) {
    return {"jobs", Result::kOk, "weftd knows the latest " + counted(tried, "running job")};
  }
  return {"jobs", Result::kFailed, "running, but not known to weftd: " + listed(unknown),
          "run systemctl enable --now weft-sync.timer on the controller, and read its log"};
}

Finding examine_hosts(Api& api, const std::vector<std::string>& scheduled) {
  std::set<std::string> cabled;
  for (const Json& fabric : api.status()["fabrics"].items()) {
    const std::string path = "/fabrics/" + percent_encoded(fabric["name"].text()) + "/topology";
    for (const Json& node : api.get(path)["nodes"].items()) {
      cabled.insert(host_key(node["host"].text_or("")));
    }
  }
  if (cabled.empty()) return {"hosts", Result::kSkipped, "there is no fabric to look for them on"};
  const std::set<std::string> known{scheduled.begin(), scheduled.end()};
  std::vector<std::string> missing;
  std::ranges::copy_if(known, std::back_inserter(missing),
                       [&](const std::string& host) { return !cabled.contains(host_key(host)); });
  const std::string all = "the scheduler's " + counted(known.size(), "host");
  if (missing.empty()) return {"hosts", Result::kOk, "on a fabric: all of " + all};
  return {
      "hosts", missing.size() == known.size() ? Result::kFailed : Result::kWarning,
      fmt::format("on no fabric: {} of {}: {}", missing.size(), all, compress_hostlist(missing)),
      "if they are up and cabled, their adapters do not bear their names: run weft-node or "
      "rdma-ndd on them, or set host_pattern or node_name_map"};
}

std::vector<std::string> pbs_hosts() {
  std::vector<std::string> hosts = lines_from({"pbsnodes", "-a"});
  std::erase_if(hosts, [](const std::string& line) { return line.empty() || line[0] <= ' '; });
  // A vnode such as n1[0] is a part of a host.
  for (std::string& host : hosts) host = host.substr(0, host.find('['));
  return hosts;
}

}  // namespace

void examine_scheduler(Api* api, Findings& findings) try {
  if (scheduler::find_program("scontrol")) {
    examine_slurm_hooks(findings);
    if (api == nullptr) return;
    findings.push_back(examine_hosts(*api, lines_from({"sinfo", "-ahN", "--format=%N"})));
    findings.push_back(examine_jobs(*api));
  } else if (scheduler::find_program("pbsnodes")) {
    findings.push_back(examine_pbs_hook());
    if (api != nullptr) findings.push_back(examine_hosts(*api, pbs_hosts()));
  } else {
    findings.push_back({"scheduler", Result::kSkipped, "this host has no scontrol or pbsnodes"});
  }
} catch (const std::runtime_error& error) {
  findings.push_back({"scheduler", Result::kWarning, error.what(),
                      "run weft doctor where the scheduler's commands work"});
}

}  // namespace weft::cli::doctor
