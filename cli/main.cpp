#include <cerrno>
#include <cstdlib>

#include "cli/command.h"
#include "cli/terminal.h"
#include "runtime/command_line.h"
#include "runtime/configuration.h"
#include "runtime/failure.h"
#include "runtime/log.h"

namespace weft::cli {
namespace {

std::string check_filled(const std::string& text) { return text.empty() ? "it is empty" : ""; }

void declare(CLI::App& app, const Option& option) {
  CLI::Option* declared = nullptr;
  if (option.value.empty()) {
    declared = app.add_flag(option.name)->description(option.help);
  } else {
    declared = app.add_option(option.name)->description(option.help)->type_name(option.value);
    declared->check(option.check ? option.check : check_filled)->default_str(option.fallback);
  }
  if (option.many) declared->expected(1, -1)->allow_extra_args();
  if (!option.choices.empty()) declared->check(CLI::IsMember(option.choices));
  if (!option.excludes.empty()) declared->excludes(option.excludes);
  declared->required(option.required);
}

std::string footer_of(const Command& command) {
  std::string footer = command.details;
  if (!command.examples.empty()) footer += footer.empty() ? "Examples:" : "\n\nExamples:";
  for (const std::string& example : command.examples) footer += "\n  " + example;
  return footer;
}

/// Hands the commands to CLI11, and runs the one that was chosen.
class Parser {
 public:
  explicit Parser(CLI::App& app) : app_(app) {
    app.require_subcommand(1)->fallthrough();
    add_server_options(app, call_.server.url, call_.server.token_file);
    app.add_option_function<std::string>(
           "--state-dir", [this](const std::string& path) { call_.state_directory = path; },
           "Where hooks spool what they cannot send")
        ->type_name("DIR")
        ->envname("WEFT_STATE_DIR")
        ->default_str(call_.state_directory);
    for (const Command& command : commands_) add(app, command);
  }

  int run() {
    try {
      apply_client_section(app_);
    } catch (const Failure& failure) {
      // A hook must still spool its event, and these two are run by the build.
      if (!app_.got_subcommand("hook") && !app_.got_subcommand("manual") &&
          !app_.got_subcommand("completion")) {
        throw;
      }
      warn(failure.what());
    }
    return run(*app_.get_subcommands()[0], commands_);
  }

 private:
  void add(CLI::App& parent, const Command& command) {
    CLI::App& app = *parent.add_subcommand(command.name, command.summary);
    app.footer(footer_of(command))->require_subcommand(0, 1);
    for (const Option& option : options_of(command)) declare(app, option);
    for (const Command& subcommand : command.subcommands) add(app, subcommand);
  }

  int run(const CLI::App& app, const std::vector<Command>& among) {
    const Command& command = *std::ranges::find(among, app.get_name(), &Command::name);
    for (const Option& option : options_of(command)) {
      auto& values = call_.values[option.name];
      // A subcommand's parent may have been given the same option.
      if (app.count(option.name) > 0) values = app.get_option(option.name)->results();
      if (values.empty() && !option.fallback.empty()) values = {option.fallback};
    }
    if (!app.get_subcommands().empty()) return run(*app.get_subcommands()[0], command.subcommands);
    const auto given = [&](const char* name) {
      return call_.values.contains(name) && call_.has(name);
    };
    call_.fabric = given("--fabric") ? call_.text("--fabric") : "";
    call_.json = given("--json");
    call_.csv = given("--csv");
    try {
      const int status = command.run(call_);
      if (std::fflush(stdout) == 0) return status;
      throw std::system_error(errno, std::generic_category(), "cannot write the output");
    } catch (const Misuse& misuse) {
      throw CLI::ValidationError(misuse.what());
    } catch (const std::exception& error) {
      fmt::print(stderr, "weft: {}\n", printable(log::one_line(error.what())));
      return command.status_on_failure;
    }
  }

  CLI::App& app_;
  const std::vector<Command> commands_ = commands();
  Call call_;
};

}  // namespace
}  // namespace weft::cli

int main(int argc, char** argv) {
  CLI::App app{"Weft's command line and scheduler hooks.", "weft"};
  weft::cli::Parser parser{app};
  const int status = weft::run_program(app, argc, argv, [&] { return parser.run(); });
  // Even a mistyped flag must not drain a node.
  const bool is_hook = app.got_subcommand("hook") && std::getenv("SLURM_SCRIPT_CONTEXT") != nullptr;
  return is_hook ? 0 : status;
}
