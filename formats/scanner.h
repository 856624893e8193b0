#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string_view>

namespace weft::formats {

/// Reads one line from left to right. Blanks before each item are skipped, and a read that fails
/// takes nothing else. It refers to the line, which must outlive it.
class Scanner {
 public:
  explicit Scanner(std::string_view line) : rest_(line) {}

  std::string_view rest() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t"), rest_.size()));
    return rest_;
  }

  bool take(std::string_view literal) {
    if (!rest().starts_with(literal)) return false;
    rest_.remove_prefix(literal.size());
    return true;
  }

  /// Empty also if the number does not fit the type.
  template <typename Number>
  std::optional<Number> number(int base = 10) {
    const auto text = rest();
    Number value{};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
    if (error != std::errc{}) return std::nullopt;
    rest_ = {end, text.end()};
    return value;
  }

  /// With or without `0x`.
  template <typename Number>
  std::optional<Number> hex() {
    if (!take("0x")) take("0X");
    return number<Number>(16);
  }

  /// Hexadecimal after `0x`, otherwise decimal.
  template <typename Number>
  std::optional<Number> literal() {
    return rest().starts_with("0x") || rest().starts_with("0X") ? hex<Number>() : number<Number>();
  }

  /// Up to the next blank.
  std::string_view word() {
    const auto text = rest();
    const auto found = text.substr(0, text.find_first_of(" \t"));
    rest_.remove_prefix(found.size());
    return found;
  }

  /// Passes over `(anything)`.
  bool skip_group(char open, char close) {
    const auto end = rest().find(close);
    if (!rest_.starts_with(open) || end == std::string_view::npos) return false;
    rest_.remove_prefix(end + 1);
    return true;
  }

  /// Passes over everything up to the end of `literal`.
  bool skip_past(std::string_view literal) {
    const auto start = rest_.find(literal);
    if (start == std::string_view::npos) return false;
    rest_.remove_prefix(start + literal.size());
    return true;
  }

  /// From a quote here to the line's last one: tools print names without escaping their quotes.
  std::optional<std::string_view> quoted(char quote) {
    const auto text = rest();
    const auto last = text.rfind(quote);
    if (!text.starts_with(quote) || last == 0) return std::nullopt;
    rest_.remove_prefix(last + 1);
    return text.substr(1, last - 1);
  }

 private:
  std::string_view rest_;
};

}  // namespace weft::formats
