#include "cli/json.h"

#include <fmt/format.h>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "model/text.h"

namespace weft::cli {
namespace {

namespace json = boost::json;

template <typename Value>
std::shared_ptr<const json::value> share(Value&& value) {
  return std::make_shared<const json::value>(std::forward<Value>(value));
}

template <typename Value>
const Value& expect(const Value* value, std::string_view kind) {
  if (value == nullptr) throw BadJson(fmt::format("a value in the JSON is not {}", kind));
  return *value;
}

/// Boost's own serializer would write one half as 5E-1.
void write(std::string& out, const json::value& value) {
  if (const auto* object = value.if_object()) {
    out += '{';
    for (const auto& field : *object) {
      if (out.back() != '{') out += ',';
      out += json::serialize(field.key()) + ':';
      write(out, field.value());
    }
    out += '}';
  } else if (const auto* array = value.if_array()) {
    out += '[';
    for (const json::value& item : *array) {
      if (out.back() != '[') out += ',';
      write(out, item);
    }
    out += ']';
  } else {
    // Boost reads numbers to within a few units in the last place, which would show.
    out += value.is_double() ? fmt::format("{:.15g}", value.get_double()) : json::serialize(value);
  }
}

}  // namespace

Json::Json() : value_(share(nullptr)) {}
Json::Json(bool flag) : value_(share(flag)) {}
Json::Json(double number) : value_(share(number)) {}
Json::Json(std::int64_t number) : value_(share(number)) {}
Json::Json(std::string_view text) : value_(share(json::string{valid_text(text)})) {}

Json::Json(const std::vector<Json>& items) {
  json::array array;
  for (const Json& item : items) array.push_back(*item.value_);
  value_ = share(std::move(array));
}

Json Json::object(Fields fields) { return Json(share(json::object{})).with(fields); }

Json Json::with(Fields fields) const {
  json::object object = expect(value_->if_object(), "an object");
  for (const auto& [name, field] : fields) object[name] = *field.value_;
  return Json(share(std::move(object)));
}

Json Json::parse(std::string_view text) {
  json::error_code error;
  json::value value = json::parse(text, error);
  if (error) throw BadJson("it is not JSON: " + error.message());
  return Json(share(std::move(value)));
}

std::string Json::serialize() const {
  std::string out;
  write(out, *value_);
  return out;
}

Json Json::operator[](std::string_view field) const {
  const json::value* found = expect(value_->if_object(), "an object").if_contains(field);
  if (found == nullptr) throw BadJson(fmt::format("the JSON lacks the field '{}'", field));
  return Json(Pointer{value_, found});
}

bool Json::has(std::string_view field) const {
  return is_object() && value_->get_object().contains(field);
}

std::vector<std::pair<std::string, Json>> Json::fields() const {
  std::vector<std::pair<std::string, Json>> fields;
  for (const auto& field : expect(value_->if_object(), "an object"))
    fields.emplace_back(field.key(), Json(Pointer{value_, &field.value()}));
  return fields;
}

bool Json::is_object() const { return value_->is_object(); }
bool Json::is_array() const { return value_->is_array(); }
bool Json::is_text() const { return value_->is_string(); }
bool Json::is_null() const { return value_->is_null(); }
bool Json::flag() const { return expect(value_->if_bool(), "true or false"); }
std::int64_t Json::integer() const { return expect(value_->if_int64(), "a whole number"); }
std::string Json::text() const { return std::string{expect(value_->if_string(), "a string")}; }

double Json::number() const {
  return expect(value_->is_number() ? value_.get() : nullptr, "a number").to_number<double>();
}

std::string Json::text_or(std::string_view if_null) const {
  return is_null() ? std::string{if_null} : text();
}

std::vector<Json> Json::items() const {
  std::vector<Json> items;
  for (const json::value& item : expect(value_->if_array(), "an array")) {
    items.push_back(Json(Pointer{value_, &item}));
  }
  return items;
}

std::vector<std::string> Json::texts() const {
  std::vector<std::string> texts;
  for (const Json& item : items()) texts.push_back(item.text());
  return texts;
}

}  // namespace weft::cli
