#include "storage/sql.h"

#include <fmt/core.h>

#include <boost/json/parse.hpp>
#include <boost/json/value_to.hpp>
#include <cstdlib>
#include <pqxx/pqxx>

#include "runtime/failure.h"

namespace weft::storage {
namespace {

/// The first line says what happened. libpq quotes a string that it cannot parse, password and all.
std::string cause_of(const std::exception& error) {
  const std::string_view message = error.what();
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
  // Classes 08, 53, 57 and 58 are a lost connection, exhausted resources, a shutdown and failed
  // I/O.
  const std::string& state = error.sqlstate();
  const bool transient = state.empty() || state.starts_with("08") || state.starts_with("53") ||
                         state.starts_with("57") || state.starts_with("58");
  if (transient) throw Unavailable(cause_of(error));
  throw SqlError(cause_of(error));
} catch (const pqxx::failure& error) {
  throw Unavailable(cause_of(error));
}

pqxx::result execute(pqxx::work& work, const std::string& sql,
                     std::initializer_list<Parameter> parameters) {
#if PQXX_VERSION_MAJOR >= 7
  pqxx::params values;
  for (const Parameter& parameter : parameters) values.append(parameter.c_str());
  return work.exec_params(sql, values);
#else
  std::vector<const char*> values;
  for (const Parameter& parameter : parameters) values.push_back(parameter.c_str());
  return work.exec_params(sql, pqxx::prepare::make_dynamic_params(values));
#endif
}

}  // namespace

Parameter::Parameter(double number) : text_(fmt::format("{}", number)) {}

Parameter::Parameter(Bytes bytes) : text_("\\x") {
  constexpr std::string_view kDigits = "0123456789abcdef";
  text_->resize(2 + 2 * bytes.value.size());
  char* out = text_->data() + 2;
  for (const char c : bytes.value) {
    *out++ = kDigits[static_cast<unsigned char>(c) >> 4];
    *out++ = kDigits[c & 0xf];
  }
}

void Parameter::append_element(const Parameter& element) {
  std::string& out = *text_;
  if (out.size() > 1) out += ',';
  if (!element.text_) {
    out += "NULL";
    return;
  }
  out += '"';
  for (const char c : *element.text_) {
    if (c == '"' || c == '\\') out += '\\';
    out += c;
  }
  out += '"';
}

std::string Field::bytes() const {
  const auto nibble = [](char digit) { return digit <= '9' ? digit - '0' : digit - 'a' + 10; };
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

struct Connection::Session {
  explicit Session(const std::string& url) : connection(url) {}

  pqxx::work& transaction() { return work ? *work : work.emplace(connection); }

  pqxx::connection connection;
  std::optional<pqxx::work> work;
};

Connection::Connection(const std::string& url) {
  // libpq would wait for ever. The URL or the environment can still say otherwise.
  [[maybe_unused]] static const int kOnce = ::setenv("PGCONNECT_TIMEOUT", "5", 0);
  session_ = translated([&] { return std::make_unique<Session>(url); });
  run_script(
      "SET search_path = weft; SET client_encoding = 'UTF8'; SET bytea_output = hex;"
      "SET client_min_messages = error; SET jit = off; SET application_name = weftd");
  commit();
}

Connection::~Connection() = default;

Rows Connection::query(const std::string& sql, std::initializer_list<Parameter> parameters) {
  Rows rows;
  for (const auto& from :
       translated([&] { return execute(session_->transaction(), sql, parameters); })) {
    Row& row = rows.emplace_back();
    for (const auto& field : from) {
      row.emplace_back(field.is_null() ? std::nullopt
                                       : std::optional{std::string{field.c_str(), field.size()}});
    }
  }
  return rows;
}

void Connection::run_script(std::string_view sql) {
  translated([&] { return session_->transaction().exec(std::string{sql}); });
}

void Connection::commit() {
  if (session_->work) translated([&] { session_->work->commit(); });
  session_->work.reset();
}

void Connection::roll_back() noexcept { session_->work.reset(); }

}  // namespace weft::storage
