#include <algorithm>

#include "daemon/backup.h"
#include "daemon/daemon.h"
#include "daemon/settings.h"
#include "runtime/command_line.h"
#include "runtime/configuration.h"

// Read by jemalloc. Every sweep takes and frees megabytes, which must not be faulted in each time.
// NOLINTNEXTLINE(misc-use-internal-linkage,cppcoreguidelines-avoid-non-const-global-variables)
const char* malloc_conf = "narenas:2,oversize_threshold:0,thp:always";

int main(int argc, char** argv) {
  using namespace weft;
  using namespace weft::daemon;

  CLI::App app{"Weft's server: takes in counters and jobs, and serves the API and the dashboard.",
               "weftd"};
  const std::vector<SettingGroup> groups = setting_groups();
  std::vector<std::string> tables;
  std::vector<std::string> changeable;
  for (const SettingGroup& group : groups) {
    for (const Setting& setting : group.settings) {
      if (setting.takes == Takes::kReload) changeable.push_back(setting.key);
      if (setting.type.empty()) {
        tables.push_back(setting.key);
        continue;
      }
      std::string flag = "--" + setting.key;
      std::ranges::replace(flag, '_', '-');
      app.add_option(flag)
          ->description(setting.help)
          ->type_name(setting.type)
          ->default_str(setting.usual)
          ->group(group.title);
    }
  }
  Configuration configuration{app, {.prefix = "WEFTD", .tables = tables}};

  std::optional<std::string> backup;
  std::optional<std::string> restore;
  bool replace = false;
  app.add_option("--backup", backup, "Do not serve, but do as weft backup")->type_name("FILE");
  app.add_option("--restore", restore, "Do not serve, but do as weft restore")
      ->type_name("FILE")
      ->excludes("--backup");
  app.add_flag("--replace", replace, "Restore even over a database that holds data")
      ->needs("--restore");

  const auto load_checked = [&] {
    Settings settings = configuration.load();
    for (const SettingGroup& group : groups) group.check(settings);
    return settings;
  };
  return run_program(app, argc, argv, [&] {
    if (configuration.only_checking()) {
      apply_log_level(load_checked());
      return configuration.report_check();
    }
    if (backup) {
      back_up(configuration.load(), *backup);
    } else if (restore) {
      restore_backup(configuration.load(), *restore, replace);
    } else {
      Reloader reloader{load_checked, changeable};
      serve(reloader);
    }
    return 0;
  });
}
