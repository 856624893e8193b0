#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/fabric_view.h"
#include "storage/database.h"

// Sweeps and their samples. A sweep is committed as staged blocks, which compact() merges once
// their minute is over. Reads see both kinds.

namespace weft::storage {

/// The time from a sweep to when the next is due.
Milliseconds period_of(const SweepSummary& sweep);

/// They are of one fabric. Throws CheckViolation if a partition of the tier `raw` is missing: see
/// BatchWriter.
void store_sweeps(Connection& sql, std::span<const Sweep* const> sweeps);

/// Merges the staged blocks of the minute that begins then, a shard in each transaction.
void compact(Database& database, const std::string& fabric, Time minute);

bool has_staged(Connection& sql, const std::string& fabric, Time minute);

/// The sweeps that began within `range`, and the two before it, oldest first.
std::vector<SweepSummary> sweeps_leading_to(Connection& sql, const std::string& fabric,
                                            TimeRange range);

/// From the first to the last sweep that began within `range`.
std::optional<TimeRange> swept_part(Connection& sql, const std::string& fabric, TimeRange range);

/// The first and the last sweep that began within `range`, or none.
std::vector<SweepSummary> outer_sweeps(Connection& sql, const std::string& fabric, TimeRange range);

/// The range, widened to the samples from which its first and last rates are worked out.
TimeRange with_neighbours(Connection& sql, const std::string& fabric, TimeRange range);

/// Takes one port's samples, in order of time.
using SeriesVisitor = std::function<void(std::span<const PortSample>)>;

/// Visits one port's samples within `range` in order of time, some at a time.
/// Here and below, a corrupt block is reported and leaves a gap.
void read_port_samples(Connection& sql, const std::string& fabric, PortId port, TimeRange range,
                       const SeriesVisitor& visit);

/// Visits every port's samples within `range`. A port may be visited more than once, each time
/// with later samples.
void read_fabric_samples(Connection& sql, const std::string& fabric, TimeRange range,
                         const SeriesVisitor& visit);

}  // namespace weft::storage
