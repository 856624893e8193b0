#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace boost::json {
class value;  // NOLINT(readability-identifier-naming)
}

namespace weft::cli {

/// The text is not JSON, or a value is missing or of another type.
class BadJson : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An immutable JSON value that is cheap to copy. It keeps Boost.JSON, which is slow to compile,
/// out of the commands. Every way of reading it throws BadJson.
class Json {
 public:
  using Fields = std::initializer_list<std::pair<std::string_view, Json>>;

  /// Null.
  Json();
  Json(bool flag);
  Json(double number);
  Json(std::int64_t number);
  template <std::integral Integer>
  Json(Integer number) : Json(static_cast<std::int64_t>(number)) {}
  Json(std::string_view text);
  Json(const std::string& text) : Json(std::string_view{text}) {}
  Json(const char* text) : Json(std::string_view{text}) {}
  Json(const std::vector<Json>& items);
  Json(const std::vector<std::string>& items)
      : Json(std::vector<Json>(items.begin(), items.end())) {}
  template <typename Value>
  Json(const std::optional<Value>& value) : Json(value ? Json(*value) : Json()) {}

  static Json object(Fields fields);
  static Json parse(std::string_view text);
  /// This object, with more fields.
  Json with(Fields fields) const;

  /// On one line.
  std::string serialize() const;

  Json operator[](std::string_view field) const;
  bool has(std::string_view field) const;
  /// An object's.
  std::vector<std::pair<std::string, Json>> fields() const;
  bool is_object() const;
  bool is_array() const;
  bool is_text() const;
  bool is_null() const;
  bool flag() const;
  double number() const;
  std::int64_t integer() const;
  std::string text() const;
  std::string text_or(std::string_view if_null) const;
  std::vector<Json> items() const;
  std::vector<std::string> texts() const;

 private:
  using Pointer = std::shared_ptr<const boost::json::value>;

  explicit Json(Pointer value) : value_(std::move(value)) {}

  Pointer value_;  ///< Shares ownership of the whole document.
};

}  // namespace weft::cli
