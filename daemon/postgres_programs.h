#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace weft::daemon {

inline constexpr int kOldestPostgres = 15;

/// The directories that hold one of PostgreSQL's programs, by major version; 0 for one on PATH.
std::map<int, std::filesystem::path> directories_with(const std::string& program);

/// The last line of such a program's output that says what went wrong.
std::string last_complaint(const std::string& output);

}  // namespace weft::daemon
