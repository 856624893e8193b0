#include "storage/row_set.h"

#include <fmt/core.h>

namespace weft::storage {
namespace {

std::string names_of(std::span<const ColumnSpec> columns, std::string_view prefix = "") {
  std::string names;
  for (const ColumnSpec& column : columns)
    names += fmt::format("{}{}{}", names.empty() ? "" : ", ", prefix, column.name);
  return names;
}

}  // namespace

std::string select_rows(std::span<const ColumnSpec> columns) {
  std::string select;
  for (std::size_t place = 0; const auto& [name, type] : columns) {
    // An array of arrays must be rectangular, so the inner ones travel as text.
    select += place++ == 0 ? "SELECT " : ", ";
    select += fmt::format("unnest(${}::{}[])::{} AS {}", place,
                          type.ends_with("[]") ? "text" : type, type, name);
  }
  return select;
}

std::string insert_rows(std::string_view table, std::span<const ColumnSpec> columns) {
  return fmt::format("INSERT INTO {} ({}) {}", table, names_of(columns), select_rows(columns));
}

std::string upsert_rows(std::string_view table, std::span<const ColumnSpec> columns,
                        std::size_t key_size) {
  const auto values = columns.subspan(key_size);
  return fmt::format("{} ON CONFLICT ({}) DO UPDATE SET ({}) = ROW({})",
                     insert_rows(table, columns), names_of(columns.first(key_size)),
                     names_of(values), names_of(values, "excluded."));
}

void plan_for_lookups(Connection& sql) {
  sql.prepared(
      "SELECT set_config('plan_cache_mode', 'force_generic_plan', true),"
      " set_config('enable_seqscan', 'off', true)");
}

}  // namespace weft::storage
