#include <fmt/core.h>
#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fstream>

#include "cli/doctor.h"
#include "collectors/scheduler/client_program.h"
#include "formats/text_file.h"
#include "model/naming.h"
#include "runtime/failure.h"
#include "runtime/host_name.h"

namespace weft::cli::doctor {
namespace {

namespace fs = std::filesystem;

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
  const std::string own = host_key(host_name());
  return std::ranges::any_of(names_for(config, "SlurmctldHost"),
                             [&](const std::string& host) { return host_key(host) == own; });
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

/// What `qmgr` lists below `Hook weft`, without spaces: it folds long values.
std::optional<std::string> own_pbs_hook() {
  std::optional<std::string> settings;
  for (const std::string& line : scheduler::lines_from({"qmgr", "-c", "list hook"})) {
    if (settings && line.starts_with("Hook ")) break;
    if (settings) *settings += formats::trimmed(line);
    if (formats::trimmed(line) == "Hook weft") settings.emplace();
  }
  if (settings) std::erase(*settings, ' ');
  return settings;
}

}  // namespace

void examine_slurm_hooks(Findings& findings) {
  const std::vector<std::string> config = scheduler::lines_from({"scontrol", "show", "config"});
  findings.push_back(examine_hook(config, {"PrologSlurmctld", "Prolog"}, "weft-hook",
                                  "jobs appear only with weft sync"));
  findings.push_back(examine_hook(config, {"EpilogSlurmctld", "Epilog"}, "weft-hook",
                                  "jobs end only with weft sync"));
  findings.push_back(
      examine_hook(config, {"TaskProlog"}, "weft-task-prolog", "jobs' traffic is estimated"));
  examine_token_of_hooks(config, findings);
}

Finding examine_pbs_hook() try {
  const auto settings = own_pbs_hook();
  if (!settings) {
    return {
        "hooks", Result::kWarning,
        "PBS has no hook weft, so jobs appear only with weft sync, and their traffic is estimated",
        "run cd /usr/share/weft/pbs && qmgr < weft.qmgr"};
  }
  if (settings->find("enabled=true") == std::string::npos) {
    return {"hooks", Result::kWarning, "PBS's hook weft is disabled",
            "run qmgr -c 'set hook weft enabled = true'"};
  }
  for (const char* event : {"execjob_begin", "execjob_launch", "execjob_epilogue"}) {
    if (settings->find(event) != std::string::npos) continue;
    return {"hooks", Result::kWarning, fmt::format("PBS's hook weft does not run at {}", event),
            fmt::format("run qmgr -c 'set hook weft event += {}'", event)};
  }
  return {"hooks", Result::kOk, "PBS's hook weft is enabled"};
} catch (const Failure&) {
  return {"hooks", Result::kSkipped, "only root on the PBS server can list its hooks"};
}

}  // namespace weft::cli::doctor
