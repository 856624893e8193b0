#pragma once

#include <string>

#include "cli/api.h"

// GPU traffic as characters that are denser where there is more.

namespace weft::cli {

struct MatrixStyle {
  bool counts = false;  ///< In place of bytes.
  bool logarithmic = true;
};

/// The pairs of a GpuPicture. A small matrix has numbers beside its shades.
void print_matrix(const Json& picture, MatrixStyle style);

/// A character for each of an object's cells.
std::string heat_map(const Json& cells);

}  // namespace weft::cli
