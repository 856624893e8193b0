#include <fmt/format.h>

#include "cli/command.h"

namespace weft::cli {
namespace {

// Where nothing is offered, bash falls back on file names.
constexpr const char* kScript = R"(_weft() {{
  local command= word words= current=${{COMP_WORDS[COMP_CWORD]}}
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case $command/$word in {}) command=$command/$word ;; esac
  done
  case $command:${{COMP_WORDS[COMP_CWORD-1]}}:$current in
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -F _weft weft
)";

struct Script {
  void add(const std::string& path, std::vector<Option> options,
           const std::vector<Command>& subcommands) {
    options.insert(options.end(), kGlobalOptions.begin(), kGlobalOptions.end());
    std::vector<std::string> flags;
    for (const Option& option : options) {
      if (!option.name.starts_with('-')) continue;
      flags.push_back(option.name);
      if (!option.value.empty()) offer(path + ':' + option.name + ":*", option.choices);
    }
    offer(path + ":*:-*", flags);
    std::vector<std::string> names;
    for (const Command& command : subcommands) {
      names.push_back(command.name);
      paths.push_back(path + '/' + command.name);
      add(path + '/' + command.name, options_of(command), command.subcommands);
    }
    if (!names.empty()) offer(path + ":*", names);
  }

  void offer(const std::string& pattern, const std::vector<std::string>& words) {
    cases += fmt::format("    {}) words='{}' ;;\n", pattern, fmt::join(words, " "));
  }

  std::vector<std::string> paths;  ///< Such as `/label/set`.
  std::string cases;
};

int print_completion(const Call& /*call*/) {
  Script script;
  script.add("", {}, commands());
  fmt::print(kScript, fmt::join(script.paths, " | "), script.cases);
  return kFine;
}

}  // namespace

Command completion_command() {
  return {.name = "completion",
          .summary = "Print the script for bash's completion",
          .examples = {"source <(weft completion)"},
          .run = print_completion,
          .takes_fabric = false,
          .takes_json = false};
}

}  // namespace weft::cli
