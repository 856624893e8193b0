#pragma once

#include <array>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "storage/sql.h"

// Many rows in one prepared statement, which takes an array for each column.

namespace weft::storage {

struct ColumnSpec {
  std::string_view name;
  std::string_view type;  ///< May be an array type; the rows' arrays may then differ in length.
};

/// `SELECT` of the rows in the parameters from $1 on, with the columns' names and types.
std::string select_rows(std::span<const ColumnSpec> columns);
std::string insert_rows(std::string_view table, std::span<const ColumnSpec> columns);
/// The first `key_size` columns are the table's key, which no two of the rows may share.
std::string upsert_rows(std::string_view table, std::span<const ColumnSpec> columns,
                        std::size_t key_size);

/// Until the transaction ends, prepared statements keep one plan, which goes by the indexes. Left
/// to itself PostgreSQL plans anew for every length of array, and scans tables that were small
/// when it last looked.
void plan_for_lookups(Connection& sql);

template <std::size_t Width>
class RowSet {
 public:
  void add(const auto&... values) {
    static_assert(sizeof...(values) == Width);
    auto column = columns_.begin();
    ((column++->emplace_back(values)), ...);
  }

  /// `more` follows the columns. Without rows nothing is run.
  Rows run(Connection& sql, const std::string& statement, const auto&... more) const {
    if (columns_[0].empty()) return {};
    return std::apply(
        [&](const auto&... columns) { return sql.prepared(statement, {columns..., more...}); },
        columns_);
  }

 private:
  std::array<std::vector<Parameter>, Width> columns_;
};

}  // namespace weft::storage
