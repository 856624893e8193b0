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

/// WEFT_SPOOL_LIMIT, such as `200M`, or else the default. Throws Failure.
std::uint64_t spool_limit();

/// Numbered batches on disk, a file each, until the server has committed them. Each Spool is a new
/// sender with its own numbers, so processes can share a directory without locks: at worst two of
/// them deliver the same batch. For one thread at a time. See docs/formats/spool.md.
class Spool {
 public:
  /// Takes over the batches that are already in the directory. Throws Failure.
  explicit Spool(std::filesystem::path directory, std::uint64_t limit_bytes = spool_limit());

  /// Numbers and encodes a batch without writing it.
  std::string seal(std::vector<Record> records);

  /// Writes the batch that was sealed last, and returns its name. Past the limit the oldest are
  /// dropped, with a warning. Throws std::system_error.
  std::string keep(const std::string& batch);
  /// The same in memory, which has a lower limit, for a batch that the disk refused.
  std::string hold(std::string batch);
  /// Writes the batches that are in memory. Throws std::system_error.
  void write_held();

  std::string append(std::vector<Record> records) { return keep(seal(std::move(records))); }

  /// The name of the oldest batch or, given a name, of the oldest after that one.
  std::optional<std::string> oldest(const std::string& after = {}) const;
  /// Empty if the file has gone or cannot be read.
  std::optional<std::string> read(const std::string& name) const;
  void remove(const std::string& name);
  /// Forgets a batch but leaves its file, if there is one, for the next start.
  void pass_over(const std::string& name);

  /// Notes what must be added to this run's times to give the server's, for later runs too.
  void set_correction(Milliseconds correction);
  /// That of the run which sealed the batch or, if that never reached the server, this run's.
  Milliseconds correction_for(const std::string& name) const;

  /// What its new batches have as Batch::sender.
  const std::string& sender() const { return sender_; }
  const std::filesystem::path& directory() const { return directory_; }
  std::size_t size() const { return sizes_.size(); }
  std::uint64_t bytes() const { return bytes_; }
  std::uint64_t limit_bytes() const { return limit_bytes_; }
  std::uint64_t dropped() const { return dropped_; }
  /// The age of the oldest batch.
  Milliseconds longest_wait() const;

 private:
  void take_over_directory();
  std::string next_name() const;
  void add(const std::string& name, std::uint64_t size);
  void drop(const std::string& name, std::uint64_t limit);

  std::filesystem::path directory_;
  std::uint64_t limit_bytes_;
  std::string sender_;
  std::uint64_t sequence_ = 0;
  std::map<std::string, std::uint64_t> sizes_;  ///< By name, which sorts by age.
  std::uint64_t bytes_ = 0;
  std::map<std::string, std::string> held_;  ///< Those of them that have no file.
  std::uint64_t held_bytes_ = 0;
  std::uint64_t dropped_ = 0;
  std::map<std::string, Milliseconds> corrections_;  ///< By sender.
};

}  // namespace weft::wire
