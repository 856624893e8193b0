#include <algorithm>

#include "daemon/backup.h"
#include "daemon/daemon.h"
#include "runtime/command_line.h"

int main(int argc, char** argv) {
  using namespace weft::daemon;
  Settings settings;
  std::optional<std::string> config;

  CLI::App app{"Weft's server: takes in counters and jobs, and serves the API and the dashboard.",
               "weftd"};
  for (const Setting& setting : kSettings) {
    std::string flag = std::string{"--"} + setting.key;
    std::ranges::replace(flag, '_', '-');
    app.add_option(flag, settings.*setting.value, setting.help)
        ->type_name(setting.type)
        ->default_str(setting.usual);
  }
  app.add_option("--config", config, "A TOML file with the same settings; flags take precedence")
      ->type_name("FILE");

  std::optional<std::string> backup;
  std::optional<std::string> restore;
  bool replace = false;
  app.add_option("--backup", backup, "Do not serve, but do as weft backup")->type_name("FILE");
  app.add_option("--restore", restore, "Do not serve, but do as weft restore")
      ->type_name("FILE")
      ->excludes("--backup");
  app.add_flag("--replace", replace, "Restore even over a database that holds data")
      ->needs("--restore");

  return weft::run_program(app, argc, argv, [&] {
    if (config) fill_from_file(settings, *config);
    if (backup) {
      back_up(settings, *backup);
    } else if (restore) {
      restore_backup(settings, *restore, replace);
    } else {
      serve(settings);
    }
    return 0;
  });
}
