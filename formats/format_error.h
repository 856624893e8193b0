#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

namespace weft::formats {

/// A file cannot be read. It reads "line N: cause; remedy", and the caller adds the file's name.
class FormatError : public std::runtime_error {
 public:
  FormatError(std::size_t line, const std::string& cause, const std::string& remedy)
      : std::runtime_error("line " + std::to_string(line) + ": " + cause + "; " + remedy) {}
};

}  // namespace weft::formats
