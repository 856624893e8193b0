#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft::formats {

using Cells = std::vector<std::string>;

/// How the lines of a table divide into cells.
class TableLayout {
 public:
  static TableLayout delimited(std::string_view delimiter);

  /// Judged by the header and the line below it: there is a delimiter, such as `|` or a
  /// spreadsheet's comma; or a rule of dashes marks the columns; or blanks part them.
  static TableLayout of(std::string_view header, std::string_view below);

  /// Without padding, or a spreadsheet's quotes.
  Cells split(std::string_view row) const;

  /// Empty for a table in aligned columns, whose rows cannot run over several lines.
  const std::string& delimiter() const { return delimiter_; }
  bool has_rule() const { return !starts_.empty(); }

 private:
  Cells split_at_delimiters(std::string_view row) const;
  Cells split_by_rule(std::string_view row) const;

  std::string delimiter_;
  std::vector<std::size_t> starts_;
};

}  // namespace weft::formats
