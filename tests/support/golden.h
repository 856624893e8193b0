#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include "runtime/files.h"

namespace weft::samples {

/// Bytes that an earlier build wrote, which every later one must read. For a new format version,
/// name a new file and run the test once with WEFT_WRITE_GOLDEN=1; existing files are never
/// touched.
inline std::string golden(const std::string& name, const std::string& written_now) {
  const auto path = std::filesystem::path{"tests/fixtures/golden"} / name;
  if (std::getenv("WEFT_WRITE_GOLDEN") != nullptr && !std::filesystem::exists(path)) {
    write_private_file(path, written_now, Durability::kCached);
  }
  return read_file(path);
}

}  // namespace weft::samples
