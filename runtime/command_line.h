#pragma once

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <chrono>
#include <filesystem>
#include <functional>
#include <string>

// What every program's main file shares.

namespace weft {

/// An option such as `--interval 250ms`. The default in --help is the value of `duration` now.
CLI::Option* add_duration_option(CLI::App& app, const std::string& name,
                                 std::chrono::nanoseconds& duration, const std::string& help,
                                 std::chrono::nanoseconds shortest = {});

/// `--server` and `--token-file`, or else WEFT_SERVER and WEFT_TOKEN_FILE.
void add_server_options(CLI::App& app, std::string& url, std::filesystem::path& token_file);

/// Adds `--version` and `--log-level`, parses the arguments and returns what `body` returns.
/// A bad flag is one line on standard error and status 2; an exception is one line and status 1.
int run_program(CLI::App& app, int argc, const char* const* argv, const std::function<int()>& body);

}  // namespace weft
