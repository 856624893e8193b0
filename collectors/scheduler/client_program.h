#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace weft::scheduler {

/// How long a scheduler may take over one question.
inline constexpr std::chrono::seconds kPatience{120};

/// On PATH.
std::optional<std::filesystem::path> find_program(const std::string& name);

/// Runs one of a scheduler's commands, without a shell, and returns its standard output. It prints
/// times as Unix seconds, and does not see variables such as SQUEUE_USERS, which would hide jobs.
/// Throws Failure, with the command's own complaint.
std::string output_of(const std::vector<std::string>& command);

/// The same, as lines without their ends.
std::vector<std::string> lines_from(const std::vector<std::string>& command);

}  // namespace weft::scheduler
