#include "daemon/daemon.h"
#include "runtime/command_line.h"

int main(int argc, char** argv) {
  using namespace weft::daemon;
  Settings settings;
  std::optional<std::string> config;

  CLI::App app{"Weft's server: takes in counters and jobs, and serves the API and the dashboard.",
               "weftd"};
  app.add_option("--listen", settings.listen, "The address to serve on")
      ->type_name("HOST:PORT")
      ->default_str(kDefaultListen);
  app.add_option("--state-dir", settings.state_dir, "For the tokens and the private database")
      ->type_name("DIR")
      ->default_str(kDefaultStateDirectory);
  app.add_option("--database", settings.database,
                 "A PostgreSQL 15 or later, as postgresql://USER@HOST/DATABASE; "
                 "without it, weftd runs its own")
      ->type_name("URL");
  app.add_option("--config", config, "A TOML file with the same settings; flags take precedence")
      ->type_name("FILE");

  return weft::run_program(app, argc, argv, [&] {
    if (config) fill_from_file(settings, *config);
    serve(settings);
    return 0;
  });
}
