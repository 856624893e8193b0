#include "model/csv.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "cli/terminal.h"

namespace weft::cli {
namespace {

std::string spelling(const Json& value) {
  if (value.is_null()) return "";
  if (value.is_text()) return value.text();
  if (value.has("id")) return spelling(value["id"]);
  if (!value.is_array()) return value.serialize();
  std::vector<std::string> items;
  std::ranges::transform(value.items(), std::back_inserter(items), spelling);
  const bool phrases = std::ranges::any_of(
      items, [](const auto& item) { return item.find(' ') != std::string::npos; });
  return fmt::to_string(fmt::join(items, phrases ? "; " : " "));
}

class Sheet {
 public:
  void add(const Json& row) {
    rows_.emplace_back();
    add_fields(row, "");
  }

  std::string text() {
    // An object that is null in some rows needs no column besides those of its fields.
    std::erase_if(columns_, [all = columns_](const std::string& name) {
      return std::ranges::any_of(all,
                                 [&](const auto& other) { return other.starts_with(name + '.'); });
    });
    std::string text =
        rows_.empty() ? "" : line([](const std::string& name) { return csv_cell(name); });
    for (auto& row : rows_) text += line([&](const std::string& name) { return row[name]; });
    return text;
  }

 private:
  void add_fields(const Json& object, const std::string& prefix) {
    for (const auto& [field, value] : object.fields()) {
      const std::string name = prefix + field;
      if (value.is_object()) {
        add_fields(value, name + '.');
        continue;
      }
      if (std::ranges::find(columns_, name) == columns_.end()) columns_.push_back(name);
      const std::string text = printable(spelling(value));
      rows_.back()[name] = value.is_text() || value.is_array() ? csv_cell(text) : text;
    }
  }

  std::string line(const auto& cell) const {
    std::string text;
    for (const std::string& name : columns_)
      text += (&name == columns_.data() ? "" : ",") + cell(name);
    return text + '\n';
  }

  std::vector<std::string> columns_;
  std::vector<std::map<std::string, std::string>> rows_;
};

}  // namespace

std::string csv_of(const Json& rows) {
  Sheet sheet;
  for (const Json& row : rows.items()) sheet.add(row);
  return sheet.text();
}

void print_csv(const Json& rows) { fmt::print("{}", csv_of(rows)); }

}  // namespace weft::cli
