#pragma once

#include <concepts>
#include <initializer_list>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "model/time.h"

// All that the rest of storage/ sees of libpqxx, whose versions 6 and 7 differ in the details.

namespace weft::storage {

/// Marks bytes as bytea. As text they would be cut silently at the first NUL.
struct Bytes {
  std::string_view value;
};

/// A value for a `$N` in a statement.
class Parameter {
 public:
  Parameter(std::string text) : text_(std::move(text)) {}
  Parameter(const char* text) : text_(text) {}
  Parameter(std::integral auto number) : text_(std::to_string(number)) {}
  Parameter(double number);
  Parameter(Time time) : text_(to_rfc3339(time)) {}
  Parameter(Bytes bytes);

  template <typename T>
  Parameter(const std::optional<T>& value) {
    if (value) *this = Parameter{*value};
  }

  template <typename T>
  Parameter(const std::vector<T>& elements) : text_("{") {
    for (const T& element : elements) append_element(Parameter{element});
    *text_ += '}';
  }

  /// Null for SQL's NULL.
  const char* c_str() const { return text_ ? text_->c_str() : nullptr; }

 private:
  void append_element(const Parameter& element);

  std::optional<std::string> text_;
};

class Field {
 public:
  explicit Field(std::optional<std::string> text) : text_(std::move(text)) {}

  bool is_null() const { return !text_; }
  const std::string& text() const { return text_.value(); }
  std::int64_t integer() const { return std::stoll(text()); }
  bool boolean() const { return text() == "t"; }
  /// Of a column selected through unix_ms().
  Time time() const { return from_unix_ms(integer()); }
  std::string bytes() const;
  /// Of a text[] selected through to_json().
  std::vector<std::string> texts() const;

 private:
  std::optional<std::string> text_;
};

using Row = std::vector<Field>;
using Rows = std::vector<Row>;

/// The server refused a statement. A lost connection is weft::Unavailable instead.
class SqlError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// One connection, for one thread at a time, and at most one transaction on it.
class Connection {
 public:
  /// `url` is a libpq URI or keyword string. Throws Unavailable, which never quotes a password.
  explicit Connection(const std::string& url);
  ~Connection();

  /// Begins a transaction if none is open. Users' text goes in `parameters`, never in `sql`.
  Rows query(const std::string& sql, std::initializer_list<Parameter> parameters = {});
  /// Several statements at once.
  void run_script(std::string_view sql);

  void commit();
  void roll_back() noexcept;

 private:
  struct Session;
  std::unique_ptr<Session> session_;
};

}  // namespace weft::storage
