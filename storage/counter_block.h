#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/counters.h"

// Some ports' samples, stored losslessly as columns: see docs/formats/counter-block.md.

namespace weft::storage {

/// Cuts samples that are ordered by port into one run for each.
std::vector<std::span<const PortSample>> split_by_port(std::span<const PortSample> samples);

/// `samples` are ordered by port, and then by time.
std::string encode_block(std::span<const PortSample> samples);

/// Takes one port's samples, in order of time.
using SeriesVisitor = std::function<void(std::span<const PortSample>)>;

/// Visits each port in the block, or just one without decoding the rest. Throws CorruptData.
void decode_block(std::string_view block, std::optional<PortId> only, const SeriesVisitor& visit);

}  // namespace weft::storage
