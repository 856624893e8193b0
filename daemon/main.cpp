#include <algorithm>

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

  return weft::run_program(app, argc, argv, [&] {
    if (config) fill_from_file(settings, *config);
    serve(settings);
    return 0;
  });
}
