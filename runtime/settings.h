#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

/// One table of the configuration file, with whatever flags and the environment laid over it. Each
/// value remembers where it came from, so that every complaint can say where to mend it.
/// A plain value. Whatever reads or checks one throws Failure, and gives nothing for an unset key.
class Settings {
 public:
  struct Entry {
    enum class Shape : std::uint8_t { kValue, kList, kTable, kTables };

    std::string key;
    std::string origin;  ///< Like `weft.toml, line 3`, `--listen` or `WEFTD_LISTEN`.
    Shape shape = Shape::kValue;
    std::vector<std::string> values;  ///< Numbers and booleans too, as text.
    std::vector<Settings> tables;
  };

  Settings() = default;
  Settings(std::string origin, std::vector<Entry> entries)
      : origin_(std::move(origin)), entries_(std::move(entries)) {}

  static Settings read(const std::filesystem::path& toml_file);

  /// Replaces any other of that key.
  void set(Entry entry);
  /// Refuses any other key, and names the nearest of these.
  void allow(const std::vector<std::string>& keys) const;

  bool has(std::string_view key) const { return find(key) != nullptr; }
  std::optional<std::string> text(std::string_view key) const;
  std::string required(std::string_view key) const;
  std::optional<std::string> choice(std::string_view key,
                                    const std::vector<std::string>& among) const;
  std::optional<bool> boolean(std::string_view key) const;
  std::optional<std::int64_t> integer(std::string_view key, std::int64_t least,
                                      std::int64_t most) const;
  std::optional<double> number(std::string_view key) const;
  std::optional<std::chrono::milliseconds> duration(std::string_view key,
                                                    std::chrono::milliseconds shortest = {}) const;
  /// In bytes, from text like `500MB`.
  std::optional<std::uint64_t> size(std::string_view key) const;
  /// From an array, or from text with commas between.
  std::vector<std::string> list(std::string_view key) const;
  /// Of the file that the key names.
  std::optional<std::string> contents(std::string_view key) const;
  /// From `key = { a = "b" }`, whatever the keys.
  std::map<std::string, std::string> pairs(std::string_view key) const;
  /// `[key]`, or an empty one.
  Settings table(std::string_view key) const;
  /// Each `[[key]]`.
  std::vector<Settings> tables(std::string_view key) const;

  /// Throws "weft.toml, line 3: KEY is 'VALUE'; REMEDY".
  [[noreturn]] void reject(std::string_view key, const std::string& remedy) const;
  /// Throws "weft.toml, line 3: CAUSE; check the setting KEY", for a value that may hold a
  /// password.
  [[noreturn]] void blame(std::string_view key, const std::string& cause) const;

  /// The keys whose values are not the same in both, wherever they came from.
  std::vector<std::string> differences(const Settings& other) const;
  const std::vector<Entry>& entries() const { return entries_; }

 private:
  const Entry* find(std::string_view key) const;

  std::string origin_;
  std::vector<Entry> entries_;
};

}  // namespace weft
