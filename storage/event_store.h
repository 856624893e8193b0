#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/event.h"
#include "model/job.h"
#include "storage/sql.h"

namespace weft::storage {

/// Adds the event, or amends the one with its identity.
void store_event(Connection& sql, const Event& event);

/// The latest first, and one more than the limit if there are more.
std::vector<Event> search_events(Connection& sql, const EventSearch& search);
std::vector<Event> open_incidents(Connection& sql);

/// By the link's lower end.
using JobsByLink = std::map<PortId, std::set<JobKey>>;

void store_link_jobs(Connection& sql, const std::string& fabric, const JobsByLink& jobs, Time at);
JobsByLink link_jobs_since(Connection& sql, const std::string& fabric, Time since);

}  // namespace weft::storage
