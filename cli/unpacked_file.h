#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace weft::cli {

/// Reads a file a part at a time, and undoes gzip or zstd. Its errors do not name the file.
class UnpackedFile {
 public:
  /// `-` is standard input. Throws std::system_error.
  explicit UnpackedFile(const std::string& path);
  ~UnpackedFile();

  /// Valid until the next call; empty at the end. Throws std::runtime_error.
  std::string_view next();

  /// Reads what is left. The SHA-256 of all that was unpacked, in hexadecimal.
  std::string digest();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// As much of a file's start as can be unpacked from `head`.
std::string unpacked_head(std::string_view head);

}  // namespace weft::cli
