#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "cli/json.h"

// What the commands print goes through here, because devices and users choose their own names.

namespace weft::cli {

/// One line of valid UTF-8, with escapes for whatever could steer a terminal or reorder text.
std::string printable(std::string_view text);

/// On standard output, made printable.
void print_line(std::string_view line = {});
void print_json(const Json& json);
/// An array of objects, a row each. Nested fields become columns such as `port.guid`, lists are
/// joined by spaces (jobs by their ids), and null is empty.
std::string csv_of(const Json& rows);
void print_csv(const Json& rows);
/// On standard error, made printable.
void warn(std::string_view message);

/// `1 link`, `12,852 links`.
std::string counted(std::size_t count, std::string_view one, std::string_view many = {});

/// `a, b, c and 4 more`.
std::string listed(const std::vector<std::string>& names, std::size_t most = 8);

/// The same for an array of the API's jobs, or `-` for none.
std::string list_job_ids(const Json& jobs);

/// Columns aligned to the left, with the cells made printable.
class Table {
 public:
  /// With no headings, there is no heading line.
  explicit Table(const std::vector<std::string>& headings = {});

  void add(const std::vector<std::string>& cells);
  std::string to_string(std::string_view indent = {}) const;
  void print(std::string_view indent = {}) const;

 private:
  std::vector<std::vector<std::string>> rows_;
  std::vector<std::size_t> widths_;
};

}  // namespace weft::cli
