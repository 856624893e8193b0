#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "wire/http_client.h"

// A command describes itself as data, from which come its parser, help, manual page and completion.

namespace weft::cli {

inline constexpr int kFine = 0;
/// The host is unhealthy, the fabric differs, or a route is missing.
inline constexpr int kNotFine = 1;
/// For commands whose 1 is an answer. Nagios has the same number for this.
inline constexpr int kCannotTell = 3;

/// The arguments do not go together. It gives exit status 2.
class Misuse : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What is wrong with a value; empty if nothing is.
using Check = std::function<std::string(const std::string&)>;

struct Option {
  std::string name;   ///< `--since`, or without dashes for a positional argument.
  std::string value;  ///< What it takes, such as `FILE`. Empty for a flag.
  std::string help;
  std::string fallback;
  bool required = false;
  bool many = false;
  std::vector<std::string> choices;
  std::string excludes;  ///< An option that is listed before it.
  Check check;
};

/// One whose value parse_moment() reads.
Option time_option(std::string name, std::string help);
Option number_option(std::string name, std::string help, std::int64_t fallback, std::int64_t least,
                     std::int64_t most);

/// One whose value expand_hostlist() reads.
Option hostlist_option(std::string name, std::string help);

/// Those that every command takes, for the manual and for completion.
extern const std::vector<Option> kGlobalOptions;
extern const std::string kNodeHelp;
extern const std::string kTimeHelp;

struct Common {
  wire::ServerAddress server;
  std::string fabric;
  bool json = false;
  bool csv = false;
  std::filesystem::path state_directory = "/var/lib/weft";  ///< Where hooks spool.
};

/// What a command was called with.
struct Call : Common {
  /// Empty if it was not given and has no fallback.
  std::string text(const std::string& name) const;
  std::vector<std::string> texts(const std::string& name) const { return values.at(name); }
  bool has(const std::string& name) const { return !values.at(name).empty(); }
  std::int64_t number(const std::string& name) const { return std::stoll(text(name)); }

  std::map<std::string, std::vector<std::string>> values;  ///< Has every option.
};

struct Command {
  std::string name;
  std::string summary;
  std::string details;
  std::vector<std::string> examples;
  std::vector<Option> options;
  /// Prints its result, returns its exit status, and throws what it cannot get past.
  std::function<int(const Call&)> run;
  int status_on_failure = 1;
  bool takes_fabric = true;
  bool takes_json = true;
  bool takes_csv = false;
  std::vector<Command> subcommands;
};

/// Its own options, after --fabric, --json and --csv where it takes them.
std::vector<Option> options_of(const Command& command);

/// All of them, in the order of `weft --help`.
std::vector<Command> commands();

}  // namespace weft::cli
