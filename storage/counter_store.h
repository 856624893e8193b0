#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/fabric_view.h"
#include "storage/counter_block.h"
#include "storage/database.h"

// Sweeps and their samples. A sweep is committed as staged blocks, which compact() merges once
// their window is over. Reads see both kinds.

namespace weft::storage {

/// The day's partitions must exist: see BatchWriter.
void store_sweep(Connection& sql, const Sweep& sweep);

/// Merges the staged blocks of windows that ended before `settled`, at most `most_blocks` merged
/// blocks' worth, and returns how many it made.
std::size_t compact(Database& database, Time settled, std::size_t most_blocks);

/// The sweeps that began within `range`, and the two before it, oldest first.
std::vector<SweepSummary> sweeps_leading_to(Connection& sql, const std::string& fabric,
                                            TimeRange range);

/// From the first to the last sweep that began within `range`.
std::optional<TimeRange> swept_part(Connection& sql, const std::string& fabric, TimeRange range);

/// Visits one port's samples within `range` in order of time, some at a time.
/// Here and below, a corrupt block is logged and leaves a gap.
void read_port_samples(Connection& sql, const std::string& fabric, PortId port, TimeRange range,
                       const SeriesVisitor& visit);

/// Visits every port's samples within `range`. A port may be visited more than once, each time
/// with later samples.
void read_fabric_samples(Connection& sql, const std::string& fabric, TimeRange range,
                         const SeriesVisitor& visit);

}  // namespace weft::storage
