#include "storage/sql.h"

#include <fmt/core.h>
#include <libpq-fe.h>

#include <boost/json/parse.hpp>
#include <boost/json/value_to.hpp>
#include <cstdlib>
#include <unordered_map>
#include <utility>

#include "runtime/failure.h"

namespace weft::storage {
namespace {

constexpr Oid kByteaType = 17;
constexpr Oid kByteaArrayType = 1001;
constexpr int kAsText = 0;
constexpr int kAsBinary = 1;

struct ClearResult {
  void operator()(PGresult* result) const { PQclear(result); }
};
using Result = std::unique_ptr<PGresult, ClearResult>;

/// The first line says what happened. libpq quotes a string that it cannot parse, password and all.
std::string cause_in(std::string_view message) {
  const bool quotes_url = message.find("URI") != std::string_view::npos ||
                          message.find("connection info string") != std::string_view::npos ||
                          message.find("percent-encoded") != std::string_view::npos;
  if (quotes_url) return "the address is not like postgresql://USER@HOST/DATABASE";
  return std::string{message.substr(0, message.find('\n'))};
}

Result checked(PGconn* connection, Result result) {
  const ExecStatusType status = PQresultStatus(result.get());
  if (status != PGRES_FATAL_ERROR && status != PGRES_BAD_RESPONSE) return result;
  const char* code = PQresultErrorField(result.get(), PG_DIAG_SQLSTATE);
  const std::string_view state = code == nullptr ? "" : code;
  const std::string cause =
      cause_in(result ? PQresultErrorMessage(result.get()) : PQerrorMessage(connection));
  // Classes 08, 53, 57 and 58 are a lost connection, exhausted resources, a shutdown and failed
  // I/O.
  const bool transient = state.empty() || state.starts_with("08") || state.starts_with("53") ||
                         state.starts_with("57") || state.starts_with("58");
  if (transient || PQstatus(connection) != CONNECTION_OK) throw Unavailable(cause);
  if (state == "55P03") throw LockTimeout(cause);
  if (state == "23514") throw CheckViolation(cause);
  throw SqlError(cause);
}

std::string_view value_in(const Result& result, int row, int column) {
  return {PQgetvalue(result.get(), row, column),
          static_cast<std::size_t>(PQgetlength(result.get(), row, column))};
}

Rows rows_in(const Result& result) {
  const int columns = PQnfields(result.get());
  Rows rows(PQntuples(result.get()));
  for (int r = 0; std::cmp_less(r, rows.size()); ++r) {
    rows[r].reserve(columns);
    for (int c = 0; c < columns; ++c) {
      const bool null = PQgetisnull(result.get(), r, c) != 0;
      rows[r].emplace_back(null ? std::nullopt
                                : std::optional<std::string>{value_in(result, r, c)});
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

/// Parameters as libpq takes them.
struct Connection::Values {
  explicit Values(std::initializer_list<Parameter> parameters)
      : count(static_cast<int>(parameters.size())) {
    for (const Parameter& parameter : parameters) {
      using enum Parameter::Form;
      const Parameter::Form form = parameter.form_;
      types.push_back(form == kText ? 0 : form == kBytes ? kByteaType : kByteaArrayType);
      data.push_back(parameter.text_ ? parameter.text_->c_str() : nullptr);
      sizes.push_back(parameter.text_ ? static_cast<int>(parameter.text_->size()) : 0);
      formats.push_back(form == kText ? kAsText : kAsBinary);
    }
  }

  int count;
  std::vector<Oid> types;
  std::vector<const char*> data;
  std::vector<int> sizes;
  std::vector<int> formats;
};

struct Connection::Session {
  Result run(const char* sql) const { return check(PQexec(connection.get(), sql)); }
  Result check(PGresult* result) const { return checked(connection.get(), Result{result}); }

  /// The connection, with a transaction open on it.
  PGconn* transaction() {
    if (!std::exchange(begun, true)) run("BEGIN");
    return connection.get();
  }

  std::unique_ptr<PGconn, void (*)(PGconn*)> connection;
  bool begun = false;
  std::unordered_map<std::string, std::string> statement_names;
};

Connection::Connection(const std::string& url) {
  // libpq would wait for ever. The URL or the environment can still say otherwise.
  [[maybe_unused]] static const int kOnce = ::setenv("PGCONNECT_TIMEOUT", "5", 0);
  session_ = std::make_unique<Session>(Session{{PQconnectdb(url.c_str()), PQfinish}});
  PGconn* connection = session_->connection.get();
  if (PQstatus(connection) != CONNECTION_OK)
    throw Unavailable(cause_in(PQerrorMessage(connection)));
  PQsetNoticeProcessor(connection, [](void*, const char*) {}, nullptr);
  run_alone(
      "SET search_path = weft; SET client_encoding = 'UTF8'; SET bytea_output = hex;"
      "SET client_min_messages = error; SET jit = off; SET application_name = weftd");
}

Connection::~Connection() = default;

Rows Connection::query(const std::string& sql, std::initializer_list<Parameter> parameters) {
  const Values values{parameters};
  return rows_in(session_->check(
      PQexecParams(session_->transaction(), sql.c_str(), values.count, values.types.data(),
                   values.data.data(), values.sizes.data(), values.formats.data(), kAsText)));
}

Rows Connection::prepared(const std::string& sql, std::initializer_list<Parameter> parameters) {
  const Values values{parameters};
  PGconn* connection = session_->transaction();
  auto& names = session_->statement_names;
  auto known = names.find(sql);
  if (known == names.end()) {
    const std::string name = fmt::format("weft{}", names.size());
    session_->check(
        PQprepare(connection, name.c_str(), sql.c_str(), values.count, values.types.data()));
    known = names.emplace(sql, name).first;
  }
  return rows_in(session_->check(PQexecPrepared(connection, known->second.c_str(), values.count,
                                                values.data.data(), values.sizes.data(),
                                                values.formats.data(), kAsText)));
}

void Connection::stream(const std::string& sql, std::initializer_list<Parameter> parameters,
                        const std::function<void(BinaryRow)>& visit) {
  const Values values{parameters};
  PGconn* connection = session_->transaction();
  if (PQsendQueryParams(connection, sql.c_str(), values.count, values.types.data(),
                        values.data.data(), values.sizes.data(), values.formats.data(),
                        kAsBinary) == 0) {
    throw Unavailable(cause_in(PQerrorMessage(connection)));
  }
  PQsetSingleRowMode(connection);
  std::vector<BinaryField> fields;
  std::exception_ptr failure;
  // Whatever goes wrong, the connection is of no use until the last result has been taken.
  while (Result next{PQgetResult(connection)}) {
    if (failure) continue;
    try {
      const Result row = checked(connection, std::move(next));
      if (PQntuples(row.get()) == 0) continue;
      fields.clear();
      for (int c = 0; c < PQnfields(row.get()); ++c) fields.emplace_back(value_in(row, 0, c));
      visit(fields);
    } catch (...) {
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

void Connection::run_script(std::string_view sql) {
  session_->transaction();
  session_->run(std::string{sql}.c_str());
}

void Connection::run_alone(const std::string& sql) { session_->run(sql.c_str()); }

void Connection::commit() {
  if (!std::exchange(session_->begun, false)) return;
  const Result result = session_->run("COMMIT");
  if (std::string_view{PQcmdStatus(result.get())} != "COMMIT") {
    throw SqlError("the transaction had failed, and was rolled back");
  }
}

void Connection::roll_back() noexcept {
  if (std::exchange(session_->begun, false))
    PQclear(PQexec(session_->connection.get(), "ROLLBACK"));
}

}  // namespace weft::storage
