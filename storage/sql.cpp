#include "storage/sql.h"

#include <fmt/core.h>

#include <boost/json/parse.hpp>
#include <boost/json/value_to.hpp>
#include <cstdlib>
#include <pqxx/pqxx>
#include <unordered_map>
#include <utility>

#include "runtime/failure.h"
#include "storage/cancellation.h"

namespace weft::storage {
namespace {

constexpr std::size_t kByteaType = 17;
constexpr std::size_t kRowsPerFetch = 128;

/// The first line says what happened. libpq quotes a string that it cannot parse, password and all.
std::string cause_in(std::string_view message) {
  const bool quotes_url = message.find("URI") != std::string_view::npos ||
                          message.find("connection info string") != std::string_view::npos ||
                          message.find("percent-encoded") != std::string_view::npos;
  if (quotes_url) return "the address is not like postgresql://USER@HOST/DATABASE";
  return std::string{message.substr(0, message.find('\n'))};
}

/// Turns libpqxx's exceptions into ours.
template <typename Work>
auto translated(Work work) try {
  return work();
} catch (const pqxx::sql_error& error) {
  const std::string& state = error.sqlstate();
  const std::string cause = cause_in(error.what());
  // A lost connection, exhausted resources, a shutdown, failed I/O.
  const bool transient = state.empty() || state.starts_with("08") || state.starts_with("53") ||
                         state.starts_with("57") || state.starts_with("58");
  if (transient) throw Unavailable(cause);
  if (state == "55P03") throw LockTimeout(cause);
  if (state == "23514") throw CheckViolation(cause);
  throw SqlError(cause);
} catch (const pqxx::failure& error) {
  throw Unavailable(cause_in(error.what()));
}

Rows rows_in(const pqxx::result& result) {
  Rows rows;
  rows.reserve(result.size());
  for (const auto& from : result) {
    Row& row = rows.emplace_back();
    row.reserve(from.size());
    for (const auto& field : from) {
      row.emplace_back(field.is_null() ? std::nullopt
                                       : std::optional{std::string{field.c_str(), field.size()}});
    }
  }
  return rows;
}

void append_word(std::string& out, std::size_t value) {
  for (const int shift : {24, 16, 8, 0}) out += static_cast<char>(value >> shift);
}

}  // namespace

Parameter::Parameter(double number) : text_(fmt::format("{}", number)) {}

Parameter::Parameter(const std::vector<Bytes>& elements) : text_(""), form_(Form::kBytesArray) {
  // Dimensions, whether any element is null, their type, their number, and the first index.
  const std::array<std::size_t, 5> header{1, 0, kByteaType, elements.size(), 1};
  std::size_t size = 4 * header.size();
  for (const Bytes element : elements) size += 4 + element.value.size();
  text_->reserve(size);
  for (const std::size_t word : header) append_word(*text_, word);
  for (const Bytes element : elements) {
    append_word(*text_, element.value.size());
    *text_ += element.value;
  }
}

void Parameter::append_element(const Parameter& element) {
  std::string& out = *text_;
  if (out.size() > 1) out += ',';
  if (!element.text_) {
    out += "NULL";
    return;
  }
  const bool as_hex = element.form_ == Form::kBytes;
  out += as_hex ? R"("\\x)" : "\"";
  for (const char c : *element.text_) {
    if (as_hex) {
      constexpr std::string_view kDigits = "0123456789abcdef";
      out += kDigits[static_cast<unsigned char>(c) >> 4];
      out += kDigits[c & 0xf];
      continue;
    }
    if (c == '"' || c == '\\') out += '\\';
    out += c;
  }
  out += '"';
}

std::string Field::bytes() const {
  const auto nibble = [](char digit) { return (digit & 0xf) + 9 * (digit >> 6); };
  const std::string& hex = text();
  std::string bytes(hex.size() / 2 - 1, '\0');
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    bytes[i] = static_cast<char>(nibble(hex[2 * i + 2]) << 4 | nibble(hex[2 * i + 3]));
  }
  return bytes;
}

std::vector<std::string> Field::texts() const {
  return boost::json::value_to<std::vector<std::string>>(boost::json::parse(text()));
}

std::int64_t BinaryField::integer() const {
  std::uint64_t value = 0;
  for (const char byte : bytes_) value = value << 8 | static_cast<unsigned char>(byte);
  return static_cast<std::int64_t>(value);
}

Time BinaryField::time() const {
  constexpr Time kServersEpoch = std::chrono::sys_days{std::chrono::year{2000} / 1 / 1};
  return kServersEpoch + std::chrono::floor<Milliseconds>(std::chrono::microseconds{integer()});
}

/// Parameters as each version of libpqxx takes them.
struct Connection::Values {
  pqxx::result execute(pqxx::work& work, const std::string& statement, bool is_prepared) const {
// Only a deprecated interface of libpqxx 6 mixes text and bytes in a list made at run time.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#if PQXX_VERSION_MAJOR >= 7
    pqxx::params values;
    for_each([&](const auto&... value) { values.append(value...); });
    return is_prepared ? work.exec_prepared(statement, values)
                       : work.exec_params(statement, values);
#else
    const auto run = [&](auto&& call) {
      for_each(std::ref(call));
      return call.exec();
    };
    return is_prepared ? run(work.prepared(statement)) : run(work.parameterized(statement));
#endif
  }

  /// `add` gets nothing for NULL.
  void for_each(auto add) const {
    for (const Parameter& parameter : parameters) {
      if (!parameter.text_) {
        add();
      } else if (parameter.form_ == Parameter::Form::kText) {
        add(*parameter.text_);
      } else {
#if PQXX_VERSION_MAJOR >= 7
        // It keeps only a view of bytes, so they must outlive this call.
        add(pqxx::binary_cast(*parameter.text_));
#else
        add(pqxx::binarystring{parameter.text_->data(), parameter.text_->size()});
#endif
      }
    }
  }
#pragma GCC diagnostic pop

  std::initializer_list<Parameter> parameters;
};

struct Connection::Session {
  explicit Session(const std::string& url) : connection(url) {}

  /// Calls `statement` with the open transaction, or a new one.
  pqxx::result run(const auto& statement) {
    if (failed) throw SqlError("the transaction has failed, and must be rolled back");
    failed = true;
    if (!cancellable) cancellable.emplace([this] { connection.cancel_query(); });
    cancellable->check();
    auto result = translated([&] { return statement(work ? *work : work.emplace(connection)); });
    failed = false;
    return result;
  }

  pqxx::result run_text(const std::string& sql) {
    return run([&](pqxx::work& open) { return open.exec(sql); });
  }

  void end_transaction() {
    cancellable.reset();
    work.reset();
    failed = false;
  }

  pqxx::connection connection;
  std::optional<pqxx::work> work;
  std::optional<OpenTransaction> cancellable;
  bool failed = false;
  std::unordered_map<std::string, std::string> statement_names;
};

Connection::Connection(const std::string& url) {
  // libpq would wait for ever. The URL or the environment can still say otherwise.
  [[maybe_unused]] static const int kOnce = ::setenv("PGCONNECT_TIMEOUT", "5", 0);
  session_ = translated([&] { return std::make_unique<Session>(url); });
  run_alone(
      "SET search_path = weft; SET client_encoding = 'UTF8'; SET bytea_output = hex;"
      "SET client_min_messages = error; SET jit = off; SET cursor_tuple_fraction = 1;"
      "SET application_name = weftd");
}

Connection::~Connection() = default;

Rows Connection::query(const std::string& sql, std::initializer_list<Parameter> parameters) {
  return rows_in(session_->run(
      [&](pqxx::work& work) { return Values{parameters}.execute(work, sql, false); }));
}

Rows Connection::prepared(const std::string& sql, std::initializer_list<Parameter> parameters) {
  return rows_in(session_->run([&](pqxx::work& work) {
    auto& names = session_->statement_names;
    auto known = names.find(sql);
    if (known == names.end()) {
      const std::string name = fmt::format("weft{}", names.size());
      session_->connection.prepare(name, sql);
      known = names.emplace(sql, name).first;
    }
    return Values{parameters}.execute(work, known->second, true);
  }));
}

void Connection::stream(const std::string& sql, std::initializer_list<Parameter> parameters,
                        const std::function<void(BinaryRow)>& visit) {
  // libpqxx asks for every result as text, and a binary cursor is the one way round that.
  query("DECLARE streamed BINARY NO SCROLL CURSOR FOR " + sql, parameters);
  std::vector<BinaryField> fields;
  for (bool more = true; more;) {
    const pqxx::result rows =
        session_->run_text(fmt::format("FETCH {} FROM streamed", kRowsPerFetch));
    more = std::cmp_equal(rows.size(), kRowsPerFetch);
    session_->failed = true;  // The cursor stays open if `visit` throws.
    for (const auto& row : rows) {
      fields.clear();
      for (const auto& field : row)
        fields.emplace_back(std::string_view{field.c_str(), field.size()});
      visit(fields);
    }
    session_->failed = false;
  }
  session_->run_text("CLOSE streamed");
}

void Connection::run_script(std::string_view sql) { session_->run_text(std::string{sql}); }

void Connection::run_alone(const std::string& sql) {
  const OpenTransaction cancellable{[this] { session_->connection.cancel_query(); }};
  translated([&] { return pqxx::nontransaction{session_->connection}.exec(sql); });
}

void Connection::commit() {
  if (session_->failed) throw SqlError("the transaction had failed, and cannot be committed");
  if (session_->work) translated([&] { session_->work->commit(); });
  session_->end_transaction();
}

void Connection::roll_back() noexcept { session_->end_transaction(); }

}  // namespace weft::storage
