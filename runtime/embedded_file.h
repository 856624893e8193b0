#pragma once

#include <span>
#include <string_view>

namespace weft {

/// A file that the build compiled into the program: see weft_embed() in cmake/Targets.cmake.
struct EmbeddedFile {
  std::string_view name;  ///< Relative to the embedded directory.
  std::string_view contents;
};

/// Sorted by name.
using EmbeddedFiles = std::span<const EmbeddedFile>;

}  // namespace weft
