#include <fmt/core.h>
#include <grp.h>
#include <pwd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "cli/doctor.h"
#include "cli/terminal.h"
#include "runtime/failure.h"
#include "runtime/files.h"

namespace weft::cli::doctor {
namespace {

namespace fs = std::filesystem;

/// What is installed says what this host is for.
bool is_installed(const char* program) {
  std::error_code ignored;
  return fs::exists(fs::read_symlink("/proc/self/exe", ignored).parent_path() / program, ignored);
}

std::set<fs::path> entries_of(const fs::path& directory) {
  std::error_code absent;
  return {fs::directory_iterator{directory, absent}, fs::directory_iterator{}};
}

std::string first_line(const fs::path& file) try {
  const std::string text = read_file(file);
  return text.substr(0, text.find('\n'));
} catch (const std::system_error&) {
  return "";
}

std::string port_name(const std::string& adapter, const std::string& number) {
  return adapter + " port " + number;
}

/// Returns the active InfiniBand ports.
std::vector<std::string> examine_adapters(const fs::path& sys, Findings& findings) {
  std::vector<std::string> active;
  std::vector<std::string> unmanaged;
  std::vector<std::string> down;
  for (const fs::path& adapter : entries_of(sys / "class/infiniband")) {
    for (const fs::path& port : entries_of(adapter / "ports")) {
      if (first_line(port / "link_layer") == "Ethernet") continue;
      const std::string state = first_line(port / "state");
      const bool has_link = state.ends_with("INIT") || state.ends_with("ARMED");
      auto& inactive = has_link ? unmanaged : down;
      (state.ends_with("ACTIVE") ? active : inactive)
          .push_back(port_name(adapter.filename(), port.filename()));
    }
  }
  if (!active.empty()) {
    findings.push_back({"adapter", Result::kOk, "active: " + listed(active)});
  } else if (!unmanaged.empty()) {
    findings.push_back({"adapter", Result::kFailed, "linked but not active: " + listed(unmanaged),
                        "start a subnet manager, such as opensm, on that fabric"});
  } else if (!down.empty()) {
    findings.push_back({"adapter", Result::kFailed, "down: " + listed(down), "check the cable"});
  } else if (is_installed("weft-collector")) {
    findings.push_back(
        {"adapter", Result::kFailed, "this host has no InfiniBand port",
         "load the adapter's driver, or move weft-collector to a host that has one"});
  } else {
    findings.push_back({"adapter", Result::kSkipped, "this host has none, and no collector"});
  }
  return active;
}

const passwd& collector_account(const std::string& named) {
  const passwd* account = ::getpwnam(named.empty() ? "weft-collector" : named.c_str());
  if (account == nullptr && named.empty()) account = ::getpwuid(::geteuid());
  if (account == nullptr) throw Misuse(fmt::format("there is no user '{}'", named));
  return *account;
}

bool can_read_and_write(const passwd& account, const struct stat& file) {
  int count = 1024;
  std::vector<gid_t> groups(count);
  if (::getgrouplist(account.pw_name, account.pw_gid, groups.data(), &count) >= 0) {
    groups.resize(count);
  }
  mode_t needed = S_IROTH | S_IWOTH;
  if (std::ranges::count(groups, file.st_gid) > 0) needed = S_IRGRP | S_IWGRP;
  if (file.st_uid == account.pw_uid) needed = S_IRUSR | S_IWUSR;
  return account.pw_uid == 0 || (file.st_mode & needed) == needed;
}

Finding examine_device(const fs::path& device, const passwd& account) {
  struct stat status{};
  if (::stat(device.c_str(), &status) != 0) {
    return {"permissions", Result::kFailed, device.string() + ": " + describe_errno(errno),
            "run udevadm trigger, or pass /dev/infiniband in if this is a container"};
  }
  if ((status.st_mode & S_IWOTH) != 0) {
    return {"permissions", Result::kWarning,
            fmt::format("every user can manage the fabric through {}", device.string()),
            "remove the udev rule that opens it to all"};
  }
  if (!can_read_and_write(account, status)) {
    return {"permissions", Result::kFailed,
            fmt::format("{} cannot open {}", account.pw_name, device.string()),
            "install 92-weft-collector.rules, and run udevadm trigger -s infiniband_mad"};
  }
  return {"permissions", Result::kOk,
          fmt::format("{} can open {}", account.pw_name, device.string())};
}

void examine_devices(const Call& call, const std::vector<std::string>& active, Findings& findings) {
  const passwd& account = collector_account(call.text("--collector-user"));
  const std::size_t before = findings.size();
  for (const fs::path& entry : entries_of(call.text("--sys-dir") + "/class/infiniband_mad")) {
    const std::string port = port_name(first_line(entry / "ibdev"), first_line(entry / "port"));
    if (entry.filename().string().starts_with("umad") && std::ranges::count(active, port) > 0) {
      const fs::path device = fs::path{call.text("--dev-dir")} / "infiniband" / entry.filename();
      findings.push_back(examine_device(device, account));
    }
  }
  if (findings.size() > before) return;
  findings.push_back(
      {"permissions", Result::kFailed, "no active port has a MAD device", "run modprobe ib_umad"});
}

void examine_tokens(const Call& call, Findings& findings) {
  for (const fs::path& file :
       std::set<fs::path>{call.server.token_file, "/etc/weft/ingest.token"}) {
    struct stat status{};
    if (::stat(file.c_str(), &status) != 0 || (status.st_mode & S_IROTH) == 0) continue;
    findings.push_back({"permissions", Result::kWarning, file.string() + " is readable by all",
                        "run chmod o-r " + file.string()});
  }
}

Finding examine_node(const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  const FileDescriptor probe{::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
  if (::connect(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) {
    return {"node", Result::kOk, "weft-node listens on " + path};
  }
  return {"node", Result::kWarning,
          fmt::format("jobs here cannot reach weft-node: {}: {}", path, describe_errno(errno)),
          "run systemctl enable --now weft-node, if this host runs jobs"};
}

}  // namespace

void examine_host(const Call& call, Findings& findings) {
  const std::vector<std::string> active = examine_adapters(call.text("--sys-dir"), findings);
  if (!active.empty() && is_installed("weft-collector")) examine_devices(call, active, findings);
  examine_tokens(call, findings);
  if (is_installed("weft-node")) findings.push_back(examine_node(call.text("--socket")));
}

}  // namespace weft::cli::doctor
