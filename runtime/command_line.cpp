#include "runtime/command_line.h"

#include <map>

#include "model/time.h"
#include "runtime/client_options.h"
#include "runtime/log.h"
#include "runtime/spelling.h"

namespace weft {
namespace {

using std::chrono::nanoseconds;

std::string describe(nanoseconds duration) {
  const auto count = duration.count();
  if (count % 1'000'000'000 == 0) return fmt::format("{}s", count / 1'000'000'000);
  if (count % 1'000'000 == 0) return fmt::format("{}ms", count / 1'000'000);
  return fmt::format("{}us", static_cast<double>(count) / 1000);
}

void add_log_level_option(CLI::App& app) {
  static const std::map<std::string, log::Level> kLevels{{"debug", log::Level::kDebug},
                                                         {"info", log::Level::kInfo},
                                                         {"warning", log::Level::kWarning},
                                                         {"error", log::Level::kError}};
  app.add_option_function<std::string>(
         "--log-level", [](const std::string& name) { log::set_level(kLevels.at(name)); },
         "The least severe messages to print")
      ->check(CLI::IsMember(kLevels))
      ->default_str("info");
}

}  // namespace

CLI::Option* add_duration_option(CLI::App& app, const std::string& name, nanoseconds& duration,
                                 const std::string& help, nanoseconds shortest) {
  const auto store = [&duration, name, shortest](const std::string& text) {
    const auto parsed = parse_duration(text);
    if (!parsed) {
      throw CLI::ValidationError(name, "'" + text + "' is not a duration such as 250ms, 1s or 5m");
    }
    if (*parsed < shortest) {
      throw CLI::ValidationError(name, text + " is below the minimum of " + describe(shortest));
    }
    duration = *parsed;
  };
  return app.add_option_function<std::string>(name, store, help)
      ->type_name("DURATION")
      ->default_str(describe(duration));
}

void add_server_options(CLI::App& app, std::string& url, std::filesystem::path& token_file) {
  app.add_option("--server", url, "Where weftd listens, such as http://monitor:9810")
      ->type_name("URL")
      ->envname("WEFT_SERVER");
  app.add_option_function<std::string>(
         "--token-file", [&token_file](const std::string& path) { token_file = path; },
         "The file that holds the token")
      ->type_name("FILE")
      ->envname("WEFT_TOKEN_FILE");
  app.add_option_function<std::string>(
         "--ca-file", [](const std::string& path) { client_options().ca_file = path; },
         "Who signed weftd's certificate, if the system does not trust them")
      ->type_name("FILE")
      ->envname("WEFT_CA_FILE");
  // Only weft has a use for it, and lists it in its manual.
  app.add_option("--munge-socket", client_options().munge_socket)
      ->group("")
      ->envname("WEFT_MUNGE_SOCKET");
}

int run_program(CLI::App& app, int argc, const char* const* argv,
                const std::function<int()>& body) {
  const std::string program = app.get_name();
  const auto complain = [&](const std::string& message, int status) {
    fmt::print(stderr, "{}: {}\n", program, log::one_line(message));
    return status;
  };
  const auto misuse = [&](const std::string& cause) {
    return complain(fmt::format("{}; see {} --help", cause, program), 2);
  };
  app.set_version_flag("--version", program + " " WEFT_VERSION);
  add_log_level_option(app);
  try {
    app.parse(argc, argv);
    return body();
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    // A mistyped flag is the likely reason that a required one is missing, so it comes first.
    const auto unknown = app.remaining(true);
    const bool is_flag = !unknown.empty() && unknown[0].starts_with('-') && unknown[0] != "--";
    if (!is_flag && !unknown.empty() && app.get_subcommands().empty()) {
      std::vector<std::string> names;
      for (const CLI::App* command : app.get_subcommands([](CLI::App*) { return true; }))
        names.push_back(command->get_name());
      if (!names.empty()) {
        return misuse(fmt::format("there is no command '{:.80}', and the nearest is '{}'",
                                  unknown[0], nearest(unknown[0], names)));
      }
    }
    return misuse(is_flag ? "unknown option " + unknown[0] : error.what());
  } catch (const std::exception& error) {
    return complain(error.what(), 1);
  }
}

}  // namespace weft
