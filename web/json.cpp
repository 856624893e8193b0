#include "web/json.h"

#include <fmt/format.h>

#include <boost/json/serialize.hpp>
#include <cmath>

namespace weft::web {
namespace {

void write(std::string& out, const json::value& value);

void write(std::string& out, const json::object& object) {
  out += '{';
  for (const auto& field : object) {
    if (out.back() != '{') out += ',';
    out += json::serialize(field.key());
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
    out += std::isfinite(*number) ? fmt::to_string(*number) : "null";
  } else {
    out += json::serialize(value);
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
