#include "daemon/postgres_programs.h"

#include <fmt/core.h>

#include <cstdlib>
#include <sstream>

namespace weft::daemon {

namespace fs = std::filesystem;

std::map<int, fs::path> directories_with(const std::string& program) {
  std::map<int, fs::path> found;
  const auto consider = [&](int version, const fs::path& directory) {
    std::error_code unreadable;
    if (fs::exists(directory / program, unreadable))
      found.emplace(version, fs::absolute(directory));
  };
  constexpr int kNewestImaginable = 40;
  for (int version = kOldestPostgres; version <= kNewestImaginable; ++version) {
    consider(version, fmt::format("/usr/lib/postgresql/{}/bin", version));
    consider(version, fmt::format("/usr/pgsql-{}/bin", version));
  }
  const char* path = std::getenv("PATH");
  std::istringstream directories{path == nullptr ? "" : path};
  for (std::string directory; std::getline(directories, directory, ':');) consider(0, directory);
  return found;
}

std::string last_complaint(const std::string& output) {
  std::istringstream lines{output};
  std::string last;
  std::string complaint;
  for (std::string line; std::getline(lines, line); last = line) {
    if (line.find("FATAL") != std::string::npos || line.find("error:") != std::string::npos) {
      complaint = line;
    }
  }
  return complaint.empty() ? last : complaint;
}

}  // namespace weft::daemon
