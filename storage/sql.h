#pragma once

#include <concepts>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "model/time.h"

// All that the rest of storage/ sees of libpq. Bytes go to the server in its binary form, and
// can come back so, which libpqxx does not offer.

namespace weft::storage {

/// Marks bytes as bytea. As text they would be cut silently at the first NUL.
struct Bytes {
  std::string_view value;
};

inline std::vector<Bytes> as_bytes(const std::vector<std::string>& values) {
  std::vector<Bytes> all;
  all.reserve(values.size());
  for (const std::string& value : values) all.push_back({value});
  return all;
}

/// A value for a `$N` in a statement.
class Parameter {
 public:
  Parameter(std::string text) : text_(std::move(text)) {}
  Parameter(const char* text) : text_(text) {}
  Parameter(std::integral auto number) : text_(std::to_string(number)) {}
  Parameter(double number);
  Parameter(Time time) : text_(to_rfc3339(time)) {}
  Parameter(Bytes bytes) : text_(bytes.value), form_(Form::kBytes) {}
  Parameter(const std::vector<Bytes>& elements);

  template <typename T>
  Parameter(const std::optional<T>& value) {
    if (value) *this = Parameter{*value};
  }

  template <typename T>
  Parameter(const std::vector<T>& elements) : text_("{") {
    for (const T& element : elements) append_element(Parameter{element});
    *text_ += '}';
  }

 private:
  friend class Connection;
  enum class Form : std::uint8_t { kText, kBytes, kBytesArray };

  void append_element(const Parameter& element);

  std::optional<std::string> text_;  ///< Empty for SQL's NULL.
  Form form_ = Form::kText;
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

/// A field in the server's binary form, uncopied. It lasts as long as the call that it is given to.
class BinaryField {
 public:
  explicit BinaryField(std::string_view bytes) : bytes_(bytes) {}

  /// Of a bytea or a text.
  std::string_view bytes() const { return bytes_; }
  /// Of an integer of any width that is not negative.
  std::int64_t integer() const;
  /// Of a timestamptz.
  Time time() const;

 private:
  std::string_view bytes_;
};

using BinaryRow = std::span<const BinaryField>;

/// The server refused a statement. A lost connection is weft::Unavailable instead.
class SqlError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A lock was not to be had within `lock_timeout`.
class LockTimeout : public SqlError {
 public:
  using SqlError::SqlError;
};

/// A row broke a constraint, or there is no partition for it.
class CheckViolation : public SqlError {
 public:
  using SqlError::SqlError;
};

/// One connection, for one thread at a time, and at most one transaction on it.
class Connection {
 public:
  /// `url` is a libpq URI or keyword string. Throws Unavailable, which never quotes a password.
  explicit Connection(const std::string& url);
  ~Connection();

  /// Begins a transaction if none is open. Users' text goes in `parameters`, never in `sql`.
  Rows query(const std::string& sql, std::initializer_list<Parameter> parameters = {});
  /// The same, but parsed and planned once for each connection. For the few fixed statements that
  /// run thousands of times a second, and whose best plan does not depend on the values.
  Rows prepared(const std::string& sql, std::initializer_list<Parameter> parameters = {});
  /// Hands over rows as they arrive, so any number fit in memory. `visit` must not use the
  /// connection.
  void stream(const std::string& sql, std::initializer_list<Parameter> parameters,
              const std::function<void(BinaryRow)>& visit);
  /// Several statements at once.
  void run_script(std::string_view sql);
  /// For a statement that cannot be in a transaction, such as VACUUM. None may be open.
  void run_alone(const std::string& sql);

  void commit();
  void roll_back() noexcept;

 private:
  struct Session;
  struct Values;

  std::unique_ptr<Session> session_;
};

}  // namespace weft::storage
