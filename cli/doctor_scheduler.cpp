#include <fmt/core.h>
#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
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

/// The names in `SlurmUser = slurm(64030)` or `SlurmctldHost[0] = head(10.0.0.1)`.
std::vector<std::string> names_for(const std::vector<std::string>& config, const std::string& key) {
  std::vector<std::string> names;
  for (const std::string& line : config) {
    const std::size_t equals = line.find("= ");
    if (line.substr(0, line.find_first_of(" [")) != key || equals == line.npos) continue;
    const std::string value = line.substr(equals + 2);
    names.push_back(value.substr(0, value.find('(')));
  }
  return names;
}

bool is_controller(const std::vector<std::string>& config) {
  std::array<char, 256> own{};
  ::gethostname(own.data(), own.size() - 1);
  return std::ranges::any_of(names_for(config, "SlurmctldHost"), [&](const std::string& host) {
    return host_key(host) == host_key(own.data());
  });
}

/// From the file that weft-hook reads. Empty if that does not name it by a plain path.
std::string token_of_hooks() {
  const char* defaults = std::getenv("WEFT_DEFAULTS");
  std::ifstream file{defaults != nullptr ? defaults : "/etc/default/weft"};
  std::string path;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("WEFT_TOKEN_FILE=")) path = line.substr(line.find('=') + 1);
  }
  std::erase_if(path, [](char letter) { return letter == '"' || letter == '\''; });
  return path.find_first_of("$` #") == path.npos ? path : "";
}

bool can_read(const passwd& account, const struct stat& file) {
  if (account.pw_uid == 0 || account.pw_uid == file.st_uid || (file.st_mode & S_IROTH) != 0)
    return true;
  int count = 1024;
  std::vector<gid_t> groups(count);
  if (::getgrouplist(account.pw_name, account.pw_gid, groups.data(), &count) >= 0)
    groups.resize(count);
  return (file.st_mode & S_IRGRP) != 0 && std::ranges::count(groups, file.st_gid) > 0;
}

/// The controller's hooks run as SlurmUser, without the group that weft-sync.service is given. If
/// they cannot read the token, nothing shows it but that jobs appear late.
void examine_token_of_hooks(const std::vector<std::string>& config, Findings& findings) {
  const std::vector<std::string> users = names_for(config, "SlurmUser");
  const std::string token = token_of_hooks();
  if (users.empty() || token.empty() || !is_controller(config) ||
      std::ranges::none_of(scripts_for(config, "PrologSlurmctld"), leads_to_weft)) {
    return;
  }
  const passwd* account = ::getpwnam(users[0].c_str());
  struct stat status{};
  if (::stat(token.c_str(), &status) != 0) {
    if (errno != ENOENT) return;
    findings.push_back({"hooks", Result::kFailed, token + " is missing, so the hooks cannot send",
                        "copy ingest.token there from weftd's host"});
  } else if (account != nullptr && !can_read(*account, status)) {
    findings.push_back({"hooks", Result::kFailed,
                        fmt::format("{} cannot read {}, so the hooks cannot send", users[0], token),
                        fmt::format("run chown {} {}", users[0], token)});
  }
}

void examine_hooks(Findings& findings) {
  const std::vector<std::string> config = lines_from({"scontrol", "show", "config"});
  findings.push_back(examine_hook(config, {"PrologSlurmctld", "Prolog"}, "weft-hook",
                                  "jobs appear only with weft sync"));
  findings.push_back(examine_hook(config, {"EpilogSlurmctld", "Epilog"}, "weft-hook",
                                  "jobs end only with weft sync"));
  findings.push_back(
      examine_hook(config, {"TaskProlog"}, "weft-task-prolog", "jobs' traffic is estimated"));
  examine_token_of_hooks(config, findings);
}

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
