#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/diagnosis.h"
#include "storage/sql.h"

// Whose bytes each port sent, slice by slice: docs/formats/port-shares.md.

namespace weft::storage {

/// Keeps only the jobs that the entries name, and their lookalikes. Bytes are rounded to whole
/// ones.
std::string encode_shares(const PortShares& shares);
/// Throws CorruptData.
PortShares decode_shares(std::string_view block);

/// Storing the same again changes nothing.
void store_shares(Connection& sql, const std::string& fabric, const PortShares& shares);

/// The slices that end within `range` and the next one, in order, with all their ports or just
/// `port`. Of more than `most` slices, that many are taken evenly. Corrupt ones are logged and left
/// out.
std::vector<PortShares> read_shares(Connection& sql, const std::string& fabric,
                                    std::optional<PortId> port, TimeRange range, std::size_t most);

}  // namespace weft::storage
