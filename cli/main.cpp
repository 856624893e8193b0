#include <cstdlib>

#include "cli/hook.h"
#include "runtime/command_line.h"

int main(int argc, char** argv) {
  using namespace weft::cli;
  HookSettings settings;

  CLI::App app{"Weft's command line and scheduler hooks.", "weft"};
  app.require_subcommand(1)->fallthrough();
  weft::add_server_options(app, settings.server.url, settings.server.token_file);
  app.add_option_function<std::string>(
         "--state-dir", [&](const std::string& path) { settings.state_directory = path; },
         "Where hooks spool what they cannot send")
      ->type_name("DIR")
      ->envname("WEFT_STATE_DIR")
      ->default_str(settings.state_directory);
  const CLI::App* hook =
      app.add_subcommand("hook", "Open or close a job, as Slurm's prolog or epilog");
  app.add_subcommand("sync", "Send what the hooks have spooled");

  const int status = weft::run_program(app, argc, argv, [&] {
    if (hook->parsed()) {
      run_hook(settings);
    } else {
      run_sync(settings);
    }
    return 0;
  });
  // Even a mistyped flag must not drain a node.
  const bool is_under_slurm = hook->parsed() && std::getenv("SLURM_SCRIPT_CONTEXT") != nullptr;
  return is_under_slurm ? 0 : status;
}
