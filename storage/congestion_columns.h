#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/congestion.h"
#include "storage/sql.h"

// How the tables of congestion spell things. Private to storage/.

namespace weft::storage {

std::string tree_to_json(const CongestionTree& tree);
CongestionTree tree_from_json(const std::string& text);

Basis basis_named(std::string_view name);

inline Seconds seconds_in(const Field& field) { return Seconds{std::stod(field.text())}; }

/// From the columns cluster, id and attempt, which start at `first`.
inline JobKey key_in(const Row& row, std::size_t first) {
  return {row[first].text(), row[first + 1].text(),
          static_cast<std::uint32_t>(row[first + 2].integer())};
}

/// Keys as three arrays, for unnest().
struct KeyColumns {
  void add(const JobKey& key) {
    clusters.push_back(key.cluster);
    ids.push_back(key.id);
    attempts.push_back(key.attempt);
  }

  std::vector<std::string> clusters;
  std::vector<std::string> ids;
  std::vector<std::uint32_t> attempts;
};

/// One value of each element, as an array for unnest().
template <typename Range, typename Pick>
auto column_of(const Range& range, Pick pick) {
  std::vector<decltype(pick(*range.begin()))> column;
  column.reserve(range.size());
  for (const auto& element : range) column.push_back(pick(element));
  return column;
}

}  // namespace weft::storage
