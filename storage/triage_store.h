#pragma once

#include "model/triage.h"
#include "storage/sql.h"

namespace weft::storage {

Triage load_triage(Connection& sql);

/// In these two, nothing removes what was there.
void store_acknowledgement(Connection& sql, const std::string& fabric, const std::string& event,
                           const std::optional<Acknowledgement>& acknowledgement);
void store_threshold(Connection& sql, Counter counter, std::optional<std::uint64_t> per_hour);

/// Returns the id that it was given.
std::int64_t add_silence(Connection& sql, const Silence& silence);
/// False if no such silence is in force.
bool end_silence(Connection& sql, std::int64_t id, Time now);

}  // namespace weft::storage
