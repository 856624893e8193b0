#pragma once

#include <boost/json/value.hpp>
#include <optional>
#include <string>
#include <vector>

#include "model/guid.h"
#include "model/job.h"
#include "model/link_rate.h"
#include "model/time.h"
#include "web/http.h"

// How the API spells things. Private to web/.

namespace weft::web {

namespace json = boost::json;

/// Boost's own serializer would write one half as 5E-1 and a time as 1.7E9.
std::string serialize(const json::object& object);

Response json_response(const json::object& object);

inline json::value to_json(Time time) { return unix_seconds(time); }
inline json::value to_json(BytesPerSecond rate) { return rate.value; }
inline json::value to_json(double number) { return number; }
inline json::value to_json(const std::string& text) { return json::string{text}; }

inline json::value null_if_empty(const std::string& text) {
  return text.empty() ? nullptr : to_json(text);
}

inline json::object to_json(PortId port) {
  return {{"guid", to_string(port.guid)}, {"port", port.port}};
}

inline json::object to_json(const JobKey& key) {
  return {{"id", key.id}, {"cluster", key.cluster}, {"attempt", key.attempt}};
}

/// Unknown is null.
template <typename T>
json::value to_json(const std::optional<T>& value) {
  return value ? json::value(to_json(*value)) : nullptr;
}

template <typename T>
json::array to_json(const std::vector<T>& items) {
  json::array list;
  for (const T& item : items) list.push_back(to_json(item));
  return list;
}

/// `object` with more fields.
json::object extended(json::object object, const json::object& more);

}  // namespace weft::web
