#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/diagnosis.h"
#include "model/verdict.h"
#include "storage/job_store.h"

// Episodes of congestion, and what they cost each job. Storing the same again changes nothing.

namespace weft::storage {

/// Replaces what was stored of it. Jobs that the database does not have yet are left out.
void store_episode(Connection& sql, const Episode& episode);
/// Its episode must have been stored.
void store_state(Connection& sql, const std::string& fabric, const StandingTree& state);
/// Begins or lengthens the stretch of diagnosed time that starts at `span.from`.
void store_span(Connection& sql, const std::string& fabric, TimeRange span);
/// The stretches between the spans that reach into `range`, in order, and none from before it. The
/// one after the last span ends at kLatestTime.
std::vector<TimeRange> undiagnosed(Connection& sql, const std::string& fabric, TimeRange range);
/// For a new start: nobody is watching those any more.
void close_open_episodes(Connection& sql);

/// One more than the limit, if there are more.
std::vector<Episode> search_episodes(Connection& sql, const EpisodeSearch& search);
Congestion congestion_at(Connection& sql, const std::string& fabric, Time at);

/// Adds to the jobs' tolls, unless those up to `until` have been added already.
/// Returns the jobs that the database does not have.
std::vector<JobKey> add_tolls(Connection& sql, const std::string& fabric, Time until,
                              const std::map<JobKey, Toll>& tolls);
/// One for each fabric that the job was seen on.
std::vector<Toll> job_tolls(Connection& sql, JobSerial job);

}  // namespace weft::storage
