#include "cli/terminal.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "model/text.h"

namespace weft::cli {
namespace {

/// Removes the first character of valid UTF-8.
char32_t take_character(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const int ones = std::countl_one(lead);
  const std::size_t length = std::max(ones, 1);
  char32_t code = lead & (0x7fU >> ones);
  for (const char c : text.substr(1, length - 1)) code = code << 6 | (c & 0x3f);
  text.remove_prefix(length);
  return code;
}

bool is_control(char32_t code) {
  const bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || reorders;
}

/// In columns. Only the main blocks of combining marks, East Asian scripts and emoji are known.
std::size_t width(std::string_view text) {
  std::size_t columns = 0;
  while (!text.empty()) {
    const char32_t code = take_character(text);
    const auto within = [&](char32_t first, char32_t last) {
      return code >= first && code <= last;
    };
    const bool wide = within(0x2e80, 0xa4cf) || within(0xac00, 0xd7a3) || within(0xff01, 0xff60) ||
                      within(0x1f300, 0x1faff);
    if (!within(0x300, 0x36f)) columns += wide ? 2 : 1;
  }
  return columns;
}

/// The escapes are JSON's, so JSON stays what it was.
std::string without_controls(std::string_view rest) {
  std::string text;
  while (!rest.empty()) {
    const std::string_view before = rest;
    const char32_t code = take_character(rest);
    if (is_control(code)) {
      text += fmt::format("\\u{:04x}", static_cast<unsigned>(code));
    } else {
      text += before.substr(0, before.size() - rest.size());
    }
  }
  return text;
}

}  // namespace

std::string printable(std::string_view text) { return without_controls(valid_text(text)); }

void print_line(std::string_view line) { fmt::print("{}\n", printable(line)); }

void print_json(const Json& json) { print_line(json.serialize()); }

void warn(std::string_view message) {
  fmt::print(stderr, "weft: warning: {}\n", printable(message));
}

std::string counted(std::size_t count, std::string_view one, std::string_view many) {
  std::string digits = std::to_string(count);
  for (auto at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, 1, ',');
  if (count == 1) return fmt::format("1 {}", one);
  return many.empty() ? fmt::format("{} {}s", digits, one) : fmt::format("{} {}", digits, many);
}

std::string listed(const std::vector<std::string>& names, std::size_t most) {
  std::string text;
  for (std::size_t i = 0; i < std::min(names.size(), most); ++i) {
    text += (i == 0 ? "" : ", ") + names[i];
  }
  return names.size() > most ? fmt::format("{} and {} more", text, names.size() - most) : text;
}

std::string list_job_ids(const Json& jobs) {
  std::vector<std::string> ids;
  for (const Json& job : jobs.items()) ids.push_back(job["id"].text());
  return ids.empty() ? "-" : listed(ids, 4);
}

Table::Table(const std::vector<std::string>& headings) {
  if (!headings.empty()) add(headings);
}

void Table::add(const std::vector<std::string>& cells) {
  auto& row = rows_.emplace_back();
  widths_.resize(std::max(widths_.size(), cells.size()));
  for (std::size_t i = 0; i < cells.size(); ++i) {
    row.push_back(printable(cells[i]));
    widths_[i] = std::max(widths_[i], width(row[i]));
  }
}

std::string Table::to_string(std::string_view indent) const {
  std::string text;
  for (const auto& row : rows_) {
    std::string line{indent};
    for (std::size_t i = 0; i < row.size(); ++i) {
      line.append(row[i]).append(widths_[i] + 2 - width(row[i]), ' ');
    }
    text.append(line, 0, line.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

void Table::print(std::string_view indent) const { fmt::print("{}", to_string(indent)); }

}  // namespace weft::cli
