#include "storage/job_search.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/naming.h"
#include "storage/job_store.h"

namespace weft::storage {
namespace {

using Conditions = std::vector<std::string>;

/// A statement mentions only what the search has, so that PostgreSQL can plan for it. This gives
/// the other parameters their types.
constexpr std::string_view kParameters =
    "WITH parameters (id, cluster, user_name, account, partition, name, text, hosts, states,"
    "  switch_links, links, since, until, as_of, after_key, after_serial) AS"
    " (SELECT $1::text, $2::text, $3::text, $4::text, $5::text, $6::text, $7::text, $8::text[],"
    "  $9::text[], $10::integer[], $11::integer[], $12::timestamptz, $13::timestamptz,"
    "  $14::timestamptz, $15::text, $16::bigint)";

/// Some of the jobs, which an index holds in order of `key`, or which are few.
struct Run {
  std::string key;
  std::string condition = "true";
  std::string tables = "jobs";
  std::string serial = "serial";
};

/// Its runs have every job once.
struct Order {
  std::string type;
  std::vector<Run> runs;
};

Order by_toll(std::string_view column) {
  const std::string is_its_worst = fmt::format(
      "toll.{0} > 0 AND NOT EXISTS (SELECT FROM job_tolls WHERE job = toll.job"
      " AND ({0}, fabric) > (toll.{0}, toll.fabric))",
      column);
  const std::string has_none =
      fmt::format("NOT EXISTS (SELECT FROM job_tolls WHERE job = serial AND {} > 0)", column);
  return {"float8",
          {{fmt::format("toll.{}", column), is_its_worst,
            "job_tolls AS toll JOIN jobs ON serial = toll.job", "toll.job"},
           {"0::float8", has_none}}};
}

Order order_of(JobSort sort) {
  const std::string ended = "ended <= $14";
  const std::string running = "(ended IS NULL OR ended > $14)";
  switch (sort) {
    case JobSort::kStart:
      break;
    case JobSort::kEnd:
      return {"timestamptz", {{"ended", ended}, {"'infinity'::timestamptz", running}}};
    case JobSort::kDuration:
      return {"interval", {{"ended - started", ended}, {"$14 - started", running}}};
    case JobSort::kHosts:
      return {"integer", {{"cardinality(hosts)"}}};
    case JobSort::kUser:
      return {"text", {{"user_name"}}};
    case JobSort::kName:
      return {"text", {{"name"}}};
    case JobSort::kSuffered:
      return by_toll("suffered_seconds");
    case JobSort::kCaused:
      return by_toll("caused_seconds");
  }
  return {"timestamptz", {{"started"}}};
}

std::string name_holds(std::string_view parameter, const std::string& part) {
  const auto starts_character = [](char byte) { return (byte & 0xc0) != 0x80; };
  const bool has_trigrams = std::ranges::count_if(part, starts_character) >= 3;
  return fmt::format("strpos(lower(name), lower({})) > 0", parameter) +
         (has_trigrams ? fmt::format(" AND trigrams(name) @> trigrams({})", parameter) : "");
}

std::string had_congestion(JobSearch::Congestion part) {
  using enum JobSearch::Congestion;
  return fmt::format("EXISTS (SELECT FROM job_tolls WHERE job = serial AND ({}))",
                     part == kSuffered ? "suffered_seconds > 0"
                     : part == kCaused ? "caused_seconds > 0"
                                       : "suffered_seconds > 0 OR caused_seconds > 0");
}

Conditions conditions_of(const JobSearch& search) {
  Conditions all{"true"};
  if (search.id) all.emplace_back("id = $1");
  if (search.cluster) all.emplace_back("cluster = $2");
  if (search.user) all.emplace_back("user_name = $3");
  if (search.account) all.emplace_back("account = $4");
  if (search.partition) all.emplace_back("partition = $5");
  if (search.name) all.push_back(name_holds("$6", *search.name));
  if (search.text) {
    all.push_back("(id = $7 OR user_name = $7 OR account = $7 OR " +
                  name_holds("$7", *search.text) + ")");
  }
  if (!search.hosts.empty()) all.emplace_back("host_keys && $8");
  if (search.states.size() == 1) all.emplace_back("state = $9[1]");
  if (search.states.size() > 1) all.emplace_back("state = ANY($9)");
  const std::string crossed = "EXISTS (SELECT FROM job_footprints WHERE job = serial AND links && ";
  if (!search.switches.empty()) all.push_back(crossed + "$10)");
  if (search.link) all.push_back(crossed + "$11)");
  if (search.during.from > Time{}) {
    all.emplace_back("job_span(started, ended) && tstzrange($12, $13, '[]')");
  }
  if (search.during.to < kLatestTime) all.emplace_back("started <= $13");
  if (search.congestion) all.push_back(had_congestion(*search.congestion));
  return all;
}

/// Selects the key and the serial of one more job than the page holds.
std::string select_page(const JobSearch& search) {
  const Order order = order_of(search.sort);
  const std::string ending = fmt::format(" ORDER BY 1 {0}, 2 {0} LIMIT {1}",
                                         search.descending ? "DESC" : "ASC", search.limit + 1);
  std::vector<std::string> selects;
  for (const Run& run : order.runs) {
    Conditions conditions = conditions_of(search);
    conditions.push_back(run.condition);
    if (search.after) {
      conditions.push_back(fmt::format("({}, {}) {} ($15::{}, $16)", run.key, run.serial,
                                       search.descending ? '<' : '>', order.type));
    }
    selects.push_back(fmt::format("(SELECT {} AS key, {} AS serial FROM {} WHERE {}{})", run.key,
                                  run.serial, run.tables, fmt::join(conditions, " AND "), ending));
  }
  return fmt::format("SELECT * FROM ({}) AS runs{}", fmt::join(selects, " UNION ALL "), ending);
}

/// Given as values, the links let PostgreSQL judge how many jobs have used them.
std::string links_at(Connection& sql, const std::vector<Guid>& nodes,
                     std::optional<PortNumber> port) {
  if (nodes.empty()) return "{}";
  std::vector<std::string> guids;
  guids.reserve(nodes.size());
  for (const Guid node : nodes) guids.push_back(to_string(node));
  return sql
      .query(
          "SELECT ARRAY(SELECT serial FROM used_links"
          " WHERE a_guid = ANY($1) AND a_port = coalesce($2, a_port)"
          " OR b_guid = ANY($1) AND b_port = coalesce($2, b_port))",
          {guids, port})[0][0]
      .text();
}

}  // namespace

std::string congestion_join() {
  return " CROSS JOIN LATERAL (SELECT max(suffered_seconds) AS suffered,"
         " max(caused_seconds) AS caused, max(other_job_seconds + own_pattern_seconds"
         " + placement_seconds + faulty_link_seconds + untraced_seconds) AS lost"
         " FROM job_tolls WHERE job = jobs.serial) AS toll";
}

std::optional<CongestionTimes> congestion_in(const Row& row, std::size_t index) {
  if (row[index].is_null()) return std::nullopt;
  const auto seconds = [&](std::size_t at) { return Seconds{std::stod(row[at].text())}; };
  return CongestionTimes{seconds(index), seconds(index + 1), seconds(index + 2)};
}

JobPage search_jobs(Connection& sql, const JobSearch& search, Time now) {
  const JobCursor after = search.after.value_or(JobCursor{now});
  const std::string switch_links = links_at(sql, search.switches, std::nullopt);
  const std::string links =
      search.link ? links_at(sql, {search.link->guid}, search.link->port) : "{}";
  const Rows rows = sql.query(
      fmt::format("{0} SELECT {1}, suffered, caused, lost, to_json(key) #>> '{{}}'"
                  " FROM ({2}) AS page JOIN jobs USING (serial) {3} ORDER BY key {4}, serial {4}",
                  kParameters, job_columns(), select_page(search), congestion_join(),
                  search.descending ? "DESC" : "ASC"),
      {search.id, search.cluster, search.user, search.account, search.partition, search.name,
       search.text, host_keys(search.hosts), search.states, switch_links, links, search.during.from,
       search.during.to, after.as_of, search.after ? std::optional{after.key} : std::nullopt,
       after.serial});
  JobPage page;
  for (const Row& row : rows) {
    if (page.jobs.size() == search.limit) return page;
    StoredJob found = job_in(row);
    page.next = {after.as_of, found.serial, row.back().text()};
    page.jobs.push_back({std::move(found.job), congestion_in(row, row.size() - 4)});
  }
  page.next.reset();
  return page;
}

}  // namespace weft::storage
