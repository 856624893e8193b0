#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <set>
#include <sstream>

#include "cli/doctor.h"
#include "cli/hostlist.h"
#include "cli/terminal.h"
#include "collectors/scheduler/client_program.h"
#include "model/naming.h"

namespace weft::cli::doctor {
namespace {

namespace fs = std::filesystem;

/// `weft sync` has had two turns by then.
constexpr double kSecondsToLearnOfJob = 130;
constexpr std::size_t kJobsToLookUp = 10;

std::vector<std::string> lines_from(const std::vector<std::string>& command) {
  std::istringstream output{scheduler::output_of(command)};
  std::vector<std::string> lines;
  for (std::string line; std::getline(output, line);) lines.push_back(line);
  return lines;
}

/// From `TaskProlog = /path`. Later releases allow several, as `Prolog[0] = /path`.
std::vector<fs::path> scripts_for(const std::vector<std::string>& config, const std::string& key) {
  std::vector<fs::path> scripts;
  for (const std::string& line : config) {
    const std::size_t path = line.find("= /");
    if (line.substr(0, line.find_first_of(" [")) == key && path != line.npos) {
      scripts.emplace_back(line.substr(path + 2));
    }
  }
  return scripts;
}

/// A site's own script may call Weft's.
bool leads_to_weft(const fs::path& script) {
  std::ifstream file{script};
  for (std::string line; std::getline(file, line);) {
    if (line.find("weft") != line.npos && !line.starts_with('#')) return true;
  }
  return script.string().find("weft") != std::string::npos;
}

/// `keys` are the ways to install one hook, the usual one first.
Finding examine_hook(const std::vector<std::string>& config, const std::vector<std::string>& keys,
                     const char* ours, const char* without) {
  for (const std::string& key : keys) {
    for (const fs::path& script : scripts_for(config, key)) {
      const std::string setting = key + '=' + script.string();
      std::error_code absent;
      const fs::perms rights = fs::status(script, absent).permissions();
      if (absent) {
        return {"hooks", Result::kWarning, setting + " is not on this host",
                "see that it is wherever Slurm runs it, or run weft doctor there"};
      }
      if (!leads_to_weft(script)) continue;
      if ((rights & fs::perms::owner_exec) != fs::perms::none)
        return {"hooks", Result::kOk, setting};
      return {"hooks", Result::kFailed, setting + " is not executable, which fails jobs",
              "run chmod +x " + script.string()};
    }
  }
  return {"hooks", Result::kWarning, fmt::format("no {} calls Weft, so {}", keys[0], without),
          fmt::format("set {}=/usr/libexec/weft/{} in slurm.conf, or call that from your script",
                      keys[0], ours)};
}

void examine_hooks(Findings& findings) {
  const std::vector<std::string> config = lines_from({"scontrol", "show", "config"});
  findings.push_back(examine_hook(config, {"PrologSlurmctld", "Prolog"}, "weft-hook",
                                  "jobs appear only with weft sync"));
  findings.push_back(examine_hook(config, {"EpilogSlurmctld", "Epilog"}, "weft-hook",
                                  "jobs end only with weft sync"));
  findings.push_back(
      examine_hook(config, {"TaskProlog"}, "weft-task-prolog", "jobs' traffic is estimated"));
}

/// Whether the hooks or the timer really get through.
Finding examine_jobs(Api& api) {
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
    examine_hooks(findings);
    if (api == nullptr) return;
    findings.push_back(examine_hosts(*api, lines_from({"sinfo", "-ahN", "--format=%N"})));
    findings.push_back(examine_jobs(*api));
  } else if (scheduler::find_program("pbsnodes")) {
    findings.push_back({"hooks", Result::kSkipped, "for PBS, see qmgr -c 'list hook'"});
    if (api != nullptr) findings.push_back(examine_hosts(*api, pbs_hosts()));
  } else {
    findings.push_back({"scheduler", Result::kSkipped, "this host has no scontrol or pbsnodes"});
  }
} catch (const std::runtime_error& error) {
  findings.push_back({"scheduler", Result::kWarning, error.what(),
                      "run weft doctor where the scheduler's commands work"});
}

}  // namespace weft::cli::doctor
