#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/inventory.h"

// From what a user typed to a node: a GUID, a name or a host, perhaps with /PORT or :PORT.

namespace weft::cli {

struct Place {
  Guid guid;  ///< A node's, or a chassis's.
  std::optional<PortNumber> port;
  bool chassis = false;  ///< A director may have the GUID of one of its chips.

  bool operator==(const Place&) const = default;
};

/// What a host with several adapters stands for.
enum class Rails { kFirst, kAmbiguous };

/// Throws Failure, which says what is near if the text fits nothing, and what fits if several do.
Place find_place(const Inventory& inventory, const std::string& text, Rails rails);

/// The one fabric that has all the places. Throws Failure.
const Inventory& fabric_with(std::span<const Inventory> inventories,
                             const std::vector<std::string>& places);

/// `0x` and hex digits, or exactly 16 of those. Shorter ones could be a host, such as `a01`.
std::optional<Guid> typed_guid(std::string_view text);

}  // namespace weft::cli
