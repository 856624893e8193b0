#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "model/routes.h"

namespace weft::formats {

struct SavedTable {
  ForwardingTable table;
  std::string description;          ///< The switch's.
  Guid port_guid;                   ///< The switch's own, if the table names its destinations.
  std::size_t line = 0;             ///< Where the table begins.
  std::vector<std::string> damage;  ///< Why it cannot be trusted, each with its line number.
};

/// Whether the text has the heading of a forwarding table.
bool holds_forwarding_tables(std::string_view contents);

/// Reads the unicast tables of `ibroute`, `dump_fts`, `dump_lfts` or OpenSM's opensm-lfts.dump.
/// Lines that belong to no table (prompts, banners, errors) are passed over. A damaged table is
/// read as far as it goes, and a LID that repeats keeps its last port. Throws FormatError.
std::vector<SavedTable> read_forwarding_tables(std::string_view contents);

}  // namespace weft::formats
