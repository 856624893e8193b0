#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "runtime/file_descriptor.h"

namespace weft {

/// Throws std::system_error, which names the file.
std::string read_file(const std::filesystem::path& path);

enum class Durability { kCached, kOnDisk };

/// Writes a file that only its owner can read. Readers see all of it or none of it.
/// Throws std::system_error, which names the file.
void write_private_file(const std::filesystem::path& path, std::string_view contents,
                        Durability durability);

/// Creates a program's state directory if need be, and holds it against a second copy of that
/// program for as long as the result lives. Throws Failure.
[[nodiscard]] FileDescriptor claim_state_directory(const std::filesystem::path& directory,
                                                   std::string_view program);

}  // namespace weft
