#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/records.h"

namespace weft::wire {

inline constexpr std::uint64_t kDefaultSpoolBytes = std::uint64_t{1} << 30;

/// A random value for Batch::sender.
std::string new_sender_id();

/// Numbered batches on disk, a file each, until the server has committed them. Each Spool is a new
/// sender with its own numbers, so processes can share a directory without locks: at worst two of
/// them deliver the same batch. For one thread at a time.
class Spool {
 public:
  /// Takes over the batches that are already in the directory. Throws Failure.
  explicit Spool(std::filesystem::path directory, std::uint64_t limit_bytes = kDefaultSpoolBytes);

  /// Numbers and encodes a batch without writing it.
  std::string seal(std::vector<Record> records);

  /// Writes a sealed batch and returns its name. Past the limit the oldest are dropped, with a
  /// warning. Throws std::system_error.
  std::string keep(const std::string& batch);

  std::string append(std::vector<Record> records) { return keep(seal(std::move(records))); }

  std::optional<std::string> oldest() const;
  /// Empty if the file has gone or cannot be read.
  std::optional<std::string> read(const std::string& name) const;
  void remove(const std::string& name);
  /// Forgets a batch but leaves its file, if there is one, for the next start.
  void pass_over(const std::string& name);

  std::size_t size() const { return sizes_.size(); }
  std::uint64_t dropped() const { return dropped_; }

 private:
  void drop_overflow();

  std::filesystem::path directory_;
  std::uint64_t limit_bytes_;
  std::string sender_;
  std::uint64_t sequence_ = 0;
  std::map<std::string, std::uint64_t> sizes_;  ///< By name, which sorts by age.
  std::uint64_t bytes_ = 0;
  std::uint64_t dropped_ = 0;
};

}  // namespace weft::wire
