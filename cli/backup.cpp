#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>

#include "cli/command.h"
#include "runtime/failure.h"

// weftd does the work, since it alone knows its settings and how to start its private database.

namespace weft::cli {
namespace {

const std::string kWhichDatabase =
    "Run it on weftd's host and as its user, with the --state-dir, --database or --config that "
    "weftd has.";

/// Returns only by throwing.
int become_weftd(const Call& call, std::vector<std::string> words) {
  for (const std::string option : {"--database", "--config"}) {
    if (call.has(option)) words.push_back(option + '=' + call.text(option));
  }
  // The default must not override a configuration file.
  if (call.state_directory != Common{}.state_directory) {
    words.push_back("--state-dir=" + call.state_directory.string());
  }
  words.insert(words.begin(), {"weftd", "--log-level=warning"});
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  std::error_code no_proc;
  const auto beside = std::filesystem::read_symlink("/proc/self/exe", no_proc).parent_path();
  ::execv((beside / "weftd").c_str(), argv.data());
  ::execvp("weftd", argv.data());
  throw Failure("cannot run weftd: " + describe_errno(errno), "run this where it is installed");
}

std::vector<Option> options_with(const std::string& file_help) {
  return {{.name = "file", .value = "FILE", .help = file_help, .required = true},
          {"--database", "URL", "weftd's database, unless it is the private one"},
          {"--config", "FILE", "weftd's configuration file"}};
}

}  // namespace

Command backup_command() {
  return {
      .name = "backup",
      .summary = "Copy the database to a file",
      .details = "weftd may be running. The tokens are not included. " + kWhichDatabase,
      .examples = {"weft backup /backup/weft.dump",
                   "weft backup --config /etc/weft/weft.toml weft.dump"},
      .options = options_with("Replaced only once the new backup is whole"),
      .run = [](const Call& call) { return become_weftd(call, {"--backup=" + call.text("file")}); },
      .takes_fabric = false,
      .takes_json = false};
}

Command restore_command() {
  std::vector<Option> options = options_with("From weft backup");
  options.push_back({"--replace", "", "Delete what the database holds, once the backup is in"});
  return {.name = "restore",
          .summary = "Fill the database from a backup",
          .details = "Stop weftd first. If it fails, nothing is changed. " + kWhichDatabase,
          .examples = {"weft restore weft.dump",
                       "weft restore --database postgresql://weft@db/weft --replace weft.dump"},
          .options = std::move(options),
          .run =
              [](const Call& call) {
                std::vector<std::string> words{"--restore=" + call.text("file")};
                if (call.has("--replace")) words.emplace_back("--replace");
                return become_weftd(call, std::move(words));
              },
          .takes_fabric = false,
          .takes_json = false};
}

}  // namespace weft::cli
