#pragma once

#include <optional>
#include <string>

#include "model/guid.h"
#include "storage/sql.h"

// Between optional values and columns that may be null.

namespace weft::storage {

template <typename Value>
std::optional<std::string> text_of(const std::optional<Value>& value) {
  if (!value) return std::nullopt;
  return std::string{to_string(*value)};
}

inline std::optional<PortId> port_in(const Field& field) {
  if (field.is_null()) return std::nullopt;
  const auto slash = field.text().find('/');
  return PortId{parse_guid(field.text().substr(0, slash)).value(),
                static_cast<PortNumber>(std::stoi(field.text().substr(slash + 1)))};
}

inline std::optional<double> number_in(const Field& field) {
  return field.is_null() ? std::nullopt : std::optional{std::stod(field.text())};
}

}  // namespace weft::storage
