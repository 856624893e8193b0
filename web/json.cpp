#include "web/json.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <boost/json/serialize.hpp>
#include <cmath>

namespace weft::web {
namespace {

void write(std::string& out, const json::value& value);

/// Setting up Boost's serializer takes far longer than writing a short value.
void write(std::string& out, json::string_view text) {
  const auto is_plain = [](unsigned char c) { return c >= ' ' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(text, is_plain)) {
    out += '"';
    out += text;
    out += '"';
  } else {
    out += json::serialize(text);
  }
}

void write(std::string& out, const json::object& object) {
  out += '{';
  for (const auto& field : object) {
    if (out.back() != '{') out += ',';
    write(out, field.key());
    out += ':';
    write(out, field.value());
  }
  out += '}';
}

void write(std::string& out, const json::value& value) {
  if (const auto* object = value.if_object()) {
    write(out, *object);
  } else if (const auto* array = value.if_array()) {
    out += '[';
    for (const json::value& element : *array) {
      if (out.back() != '[') out += ',';
      write(out, element);
    }
    out += ']';
  } else if (const double* number = value.if_double()) {
    std::array<char, 32> digits{};
    out += std::isfinite(*number)
               ? std::string_view{digits.data(),
                                  fmt::format_to(digits.data(), FMT_COMPILE("{}"), *number)}
               : "null";
  } else if (const auto* text = value.if_string()) {
    write(out, json::string_view{*text});
  } else if (const std::int64_t* integer = value.if_int64()) {
    out += fmt::format_int{*integer}.c_str();
  } else if (const std::uint64_t* count = value.if_uint64()) {
    out += fmt::format_int{*count}.c_str();
  } else {
    out += value.is_null() ? "null" : value.get_bool() ? "true" : "false";
  }
}

}  // namespace

std::string serialize(const json::object& object) {
  std::string out;
  write(out, object);
  return out;
}

Response json_response(const json::object& object) {
  return {.content_type = "application/json", .body = web::serialize(object) + '\n'};
}

json::object extended(json::object object, const json::object& more) {
  for (const auto& field : more) object[field.key()] = field.value();
  return object;
}

}  // namespace weft::web
