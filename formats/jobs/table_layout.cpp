#include "formats/jobs/table_layout.h"

#include <algorithm>

#include "formats/scanner.h"
#include "formats/text_file.h"

namespace weft::formats {
namespace {

constexpr auto kNowhere = std::string_view::npos;

bool may_delimit(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) == 0 &&
         std::string_view{" \"_()/"}.find(c) == kNowhere;
}

/// Takes a cell such as `"a ""b"""` from the start of the row.
std::string take_quoted(std::string_view& row) {
  std::string cell;
  for (row.remove_prefix(1); !row.empty(); row.remove_prefix(1)) {
    if (row.front() == '"') {
      row.remove_prefix(1);
      if (!row.starts_with('"')) break;
    }
    cell += row.front();
  }
  return cell;
}

}  // namespace

TableLayout TableLayout::delimited(std::string_view delimiter) {
  TableLayout layout;
  layout.delimiter_ = delimiter;
  return layout;
}

TableLayout TableLayout::of(std::string_view header, std::string_view below) {
  TableLayout layout;
  header = trimmed(header);
  if (trimmed(below).starts_with("--") && trimmed(below).find_first_not_of("- ") == kNowhere) {
    for (std::size_t at = below.find('-'); at != kNowhere;
         at = below.find('-', below.find(' ', at))) {
      layout.starts_.push_back(at);
    }
    return layout;
  }
  // A run of several is one delimiter, unless it is the same one around an empty heading.
  const auto* const first = std::ranges::find_if(header, may_delimit);
  const auto* const last = std::find_if_not(first, header.end(), may_delimit);
  layout.delimiter_.assign(first, last);
  const bool is_spreadsheet = first != last && std::string_view{",;\t"}.find(*first) != kNowhere;
  if (is_spreadsheet) layout.delimiter_.resize(1);
  return layout;
}

Cells TableLayout::split(std::string_view row) const {
  if (!delimiter_.empty()) return split_at_delimiters(row);
  if (has_rule()) return split_by_rule(row);
  Cells cells;
  for (Scanner scanner{row}; !scanner.rest().empty();) cells.emplace_back(scanner.word());
  return cells;
}

Cells TableLayout::split_at_delimiters(std::string_view row) const {
  const bool has_quoting = delimiter_ == "," || delimiter_ == ";" || delimiter_ == "\t" ||
                           (row.starts_with('"') && row.ends_with('"'));
  Cells cells;
  while (true) {
    const std::string quoted = has_quoting && row.starts_with('"') ? take_quoted(row) : "";
    const auto end = row.find(delimiter_);
    cells.push_back(quoted + std::string{trimmed(row.substr(0, end))});
    if (end == kNowhere) return cells;
    row.remove_prefix(end + delimiter_.size());
  }
}

Cells TableLayout::split_by_rule(std::string_view row) const {
  Cells cells;
  for (std::size_t i = 0; i < starts_.size(); ++i) {
    const std::size_t width = i + 1 < starts_.size() ? starts_[i + 1] - starts_[i] : kNowhere;
    cells.emplace_back(trimmed(row.substr(std::min(starts_[i], row.size()), width)));
  }
  return cells;
}

}  // namespace weft::formats
