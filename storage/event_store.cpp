#include "storage/event_store.h"

#include "model/naming.h"
#include "storage/nullable.h"

namespace weft::storage {
namespace {

const std::string kSelectEvents =
    "SELECT fabric, kind, subject, unix_ms(at), unix_ms(last_seen), unix_ms(ended), severity, port,"
    " peer, to_json(hosts), message, value, held_against, cause FROM events ";

std::vector<Event> events_in(const Rows& rows) {
  std::vector<Event> events;
  for (const Row& row : rows) {
    events.push_back({.fabric = row[0].text(),
                      .kind = parse_event_kind(row[1].text()).value(),
                      .subject = port_in(row[2]).value(),
                      .at = row[3].time(),
                      .last_seen = row[4].time(),
                      .ended = row[5].is_null() ? std::nullopt : std::optional{row[5].time()},
                      .severity = parse_severity(row[6].text()).value(),
                      .port = port_in(row[7]),
                      .peer = port_in(row[8]),
                      .hosts = row[9].texts(),
                      .message = row[10].text(),
                      .value = number_in(row[11]),
                      .limit = number_in(row[12]),
                      .cause = row[13].text()});
  }
  return events;
}

}  // namespace

void store_event(Connection& sql, const Event& event) {
  sql.query(
      "INSERT INTO events VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)"
      " ON CONFLICT (at, fabric, kind, subject) DO UPDATE SET"
      " (last_seen, ended, severity, port, peer, hosts, host_keys, message, value, held_against, "
      "cause)"
      " = ($5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)",
      {event.fabric, std::string{to_string(event.kind)}, to_string(event.subject), event.at,
       event.last_seen, event.ended, std::string{to_string(event.severity)}, text_of(event.port),
       text_of(event.peer), event.hosts, host_keys(event.hosts), event.message, event.value,
       event.limit, event.cause});
}

std::vector<Event> search_events(Connection& sql, const EventSearch& search) {
  std::vector<std::string> kinds;
  kinds.reserve(search.kinds.size());
  for (const EventKind kind : search.kinds) kinds.emplace_back(to_string(kind));
  return events_in(sql.query(
      kSelectEvents +
          "WHERE (ended IS NULL OR ended >= $1) AND at <= $2 AND ($3::text IS NULL OR fabric = $3)"
          " AND ($4::text[] = '{}' OR kind = ANY($4)) AND ($5::text IS NULL OR host_keys @> "
          "ARRAY[$5])"
          " ORDER BY at DESC, fabric, kind DESC, subject LIMIT $6",
      {search.during.from, search.during.to, search.fabric, kinds,
       search.host ? std::optional{host_key(*search.host)} : std::nullopt, search.limit + 1}));
}

std::vector<Event> open_incidents(Connection& sql) {
  return events_in(sql.query(kSelectEvents + "WHERE ended IS NULL ORDER BY at"));
}

void store_link_jobs(Connection& sql, const std::string& fabric, const JobsByLink& jobs, Time at) {
  for (const auto& [link, keys] : jobs) {
    for (const JobKey& job : keys) {
      sql.query(
          "INSERT INTO link_jobs VALUES ($1, $2, $3, $4, $5, $6)"
          " ON CONFLICT (fabric, link, cluster, id, attempt) DO UPDATE SET last_seen = $6",
          {fabric, to_string(link), job.cluster, job.id, job.attempt, at});
    }
  }
}

JobsByLink link_jobs_since(Connection& sql, const std::string& fabric, Time since) {
  JobsByLink jobs;
  for (const Row& row : sql.query(
           "SELECT link, cluster, id, attempt FROM link_jobs WHERE fabric = $1 AND last_seen >= $2",
           {fabric, since})) {
    jobs[port_in(row[0]).value()].insert(
        {row[1].text(), row[2].text(), static_cast<std::uint32_t>(row[3].integer())});
  }
  return jobs;
}

}  // namespace weft::storage
