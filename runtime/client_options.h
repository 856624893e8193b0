#pragma once

#include <filesystem>
#include <string>

namespace weft {

/// What holds for all of a program's connections to weftd.
struct ClientOptions {
  std::filesystem::path
      ca_file;               ///< Who may sign weftd's certificate. Empty for the system's list.
  std::string munge_socket;  ///< Empty for libmunge's default.
};

/// add_server_options() fills it in, before there are threads.
inline ClientOptions& client_options() {
  static ClientOptions options;
  return options;
}

}  // namespace weft
