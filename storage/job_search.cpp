#include "storage/job_search.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/naming.h"
#include "storage/job_store.h"

namespace weft::storage {
namespace {

using Conditions = std::vector<std::string>;

/// How far to walk, for each row of the page.
constexpr std::uint32_t kStepsPerRow = 80;

/// A statement mentions only what the search has, so that PostgreSQL can plan for it. This gives
/// the other parameters their types.
constexpr std::string_view kParameters =
    "WITH parameters (id, cluster, user_name, account, partition, name, text, hosts, states,"
    "  switches, links, since, until, as_of, after_key, after_serial) AS"
    " (SELECT $1::text, $2::text, $3::text, $4::text, $5::text, $6::text, $7::text, $8::text[],"
    "  $9::text[], $10::bigint[], $11::integer[], $12::timestamptz, $13::timestamptz,"
    "  $14::timestamptz, $15::text, $16::bigint)";

/// Some of the jobs, which an index holds in order of `key`, or which are few.
struct Run {
  std::string key;
  std::string condition = "true";
  std::string tables = "jobs";
  std::string serial = "serial";
};

/// Its one or two runs have every job once.
struct Order {
  std::string type;
  std::vector<Run> runs;
  bool consecutive = true;  ///< The first run's keys are all above the second's.
};

std::string all_of(const Conditions& conditions) {
  return fmt::format("{}", fmt::join(conditions, " AND "));
}

const char* direction_of(const JobSearch& search) { return search.descending ? "DESC" : "ASC"; }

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
      return {"timestamptz", {{"'infinity'::timestamptz", running}, {"ended", ended}}};
    case JobSort::kDuration:
      return {"interval", {{"ended - started", ended}, {"$14 - started", running}}, false};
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

std::string name_holds(std::string_view parameter) {
  return fmt::format(
      "strpos(lower(name), lower({0})) > 0"
      " AND pieces(name, 1) || pieces(name, 2) @> pieces({0}, least(length({0}), 2))",
      parameter);
}

std::string had_congestion(JobSearch::Congestion part) {
  using enum JobSearch::Congestion;
  return fmt::format("EXISTS (SELECT FROM job_tolls WHERE job = serial AND ({}))",
                     part == kSuffered ? "suffered_seconds > 0"
                     : part == kCaused ? "caused_seconds > 0"
                                       : "suffered_seconds > 0 OR caused_seconds > 0");
}

/// Those whose indexes PostgreSQL weighs well against the order's.
Conditions plain_conditions(const JobSearch& search) {
  Conditions all;
  if (search.id) all.emplace_back("(id = $1 OR aliases @> ARRAY[$1])");
  if (search.cluster) all.emplace_back("cluster = $2");
  if (search.user) all.emplace_back("user_name = $3");
  if (search.account) all.emplace_back("account = $4");
  if (search.partition) all.emplace_back("partition = $5");
  if (search.states.size() == 1) all.emplace_back("state = $9[1]");
  if (search.states.size() > 1) all.emplace_back("state = ANY($9)");
  if (search.during.to < kLatestTime && search.sort == JobSort::kStart)
    all.emplace_back("started <= $13");
  return all;
}

enum class Approach : std::uint8_t { kWalk, kGather };

/// For EXISTS, PostgreSQL would first gather every job that fits, even on a short walk.
std::string footprint_has(std::string_view condition, Approach approach) {
  return approach == Approach::kWalk
             ? fmt::format("(SELECT {} FROM job_footprints WHERE job = serial)", condition)
             : fmt::format("EXISTS (SELECT FROM job_footprints WHERE job = serial AND {})",
                           condition);
}

/// Those for which it cannot tell how many jobs fit, or where in the order they lie.
Conditions loose_conditions(const JobSearch& search, Approach approach) {
  Conditions all;
  if (search.name) all.push_back(name_holds("$6"));
  if (search.text) {
    all.push_back("(id = $7 OR aliases @> ARRAY[$7] OR user_name = $7 OR account = $7 OR " +
                  name_holds("$7") + ")");
  }
  if (!search.hosts.empty()) all.emplace_back("host_keys && $8");
  if (!search.switches.empty()) all.push_back(footprint_has("switches && $10", approach));
  if (search.link) all.push_back(footprint_has("links && $11", approach));
  if (search.during != JobSearch{}.during) {
    all.emplace_back("job_span(started, ended) && tstzrange($12, $13, '[]')");
  }
  if (search.congestion) all.push_back(had_congestion(*search.congestion));
  return all;
}

/// Selects the keys and serials of a run's first jobs, one more than a page holds.
///
/// With loose conditions it walks a short way along the order, which fills the page if many jobs
/// fit. Otherwise few do, and it gathers them all by the conditions' indexes.
std::string select_run(const JobSearch& search, const Order& order, const Run& run) {
  Conditions plain = plain_conditions(search);
  plain.push_back(run.condition);
  if (search.after) {
    plain.push_back(fmt::format("({}, {}) {} ($15::{}, $16)", run.key, run.serial,
                                search.descending ? '<' : '>', order.type));
  }
  const Conditions loose = loose_conditions(search, Approach::kGather);
  const std::string_view form =
      loose.empty()
          ? "SELECT {key} AS key, {serial} AS serial FROM {tables} WHERE {plain}"
            " ORDER BY 1 {way}, 2 {way} LIMIT {rows}"
          : "WITH walked AS (SELECT key, serial FROM"
            "  (SELECT {key} AS key, {serial} AS place, jobs.* FROM {tables} WHERE {plain}"
            "   ORDER BY 1 {way}, 2 {way} LIMIT {steps}) AS jobs"
            "  WHERE ({on_the_way}) IS TRUE ORDER BY key {way}, place {way} LIMIT {rows})"
            " SELECT * FROM walked WHERE (SELECT count(*) FROM walked) = {rows}"
            " UNION ALL (SELECT * FROM"
            "  (SELECT {key}, serial FROM {tables} WHERE {plain} AND {loose} OFFSET 0) AS gathered"
            "  WHERE (SELECT count(*) FROM walked) < {rows} ORDER BY 1 {way}, 2 {way} LIMIT "
            "{rows})";
  using fmt::arg;
  return fmt::format(fmt::runtime(form), arg("key", run.key), arg("serial", run.serial),
                     arg("tables", run.tables), arg("plain", all_of(plain)),
                     arg("loose", all_of(loose)),
                     arg("on_the_way", all_of(loose_conditions(search, Approach::kWalk))),
                     arg("way", direction_of(search)), arg("rows", search.limit + 1),
                     arg("steps", kStepsPerRow * std::max(search.limit, JobSearch{}.limit)));
}

std::string select_page(const JobSearch& search) {
  Order order = order_of(search.sort);
  if (!search.descending) std::ranges::reverse(order.runs);
  std::string select = fmt::format("WITH first AS ({}) SELECT * FROM first",
                                   select_run(search, order, order.runs.front()));
  if (order.runs.size() > 1) {
    select += fmt::format(" UNION ALL SELECT * FROM ({}) AS second",
                          select_run(search, order, order.runs.back()));
    if (order.consecutive)
      select += fmt::format(" WHERE (SELECT count(*) FROM first) <= {}", search.limit);
  }
  return select +
         fmt::format(" ORDER BY 1 {0}, 2 {0} LIMIT {1}", direction_of(search), search.limit + 1);
}

/// An array of those that have ended at the port.
std::string links_at(Connection& sql, PortId port) {
  return sql
      .query(
          "SELECT ARRAY(SELECT serial FROM used_links"
          " WHERE (a_guid, a_port) = ($1, $2) OR (b_guid, b_port) = ($1, $2))",
          {to_string(port.guid), port.port})[0][0]
      .text();
}

}  // namespace

std::vector<std::int64_t> as_bigints(const std::vector<Guid>& guids) {
  std::vector<std::int64_t> numbers;
  numbers.reserve(guids.size());
  for (const Guid guid : guids) numbers.push_back(static_cast<std::int64_t>(guid.value));
  return numbers;
}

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
  const std::string links = search.link ? links_at(sql, *search.link) : "{}";
  // Every condition has an index, and checking one row by row costs more than PostgreSQL thinks.
  // Nor is a join ever worth reading a whole index for.
  sql.run_script(
      "SET LOCAL enable_seqscan = off; SET LOCAL enable_hashjoin = off;"
      "SET LOCAL enable_mergejoin = off; SET LOCAL random_page_cost = 1;"
      "SET LOCAL work_mem = '32MB'; SET LOCAL max_parallel_workers_per_gather = 0");
  const Rows rows = sql.query(
      fmt::format("{0} SELECT {1}, suffered, caused, lost, to_json(key) #>> '{{}}'"
                  " FROM ({2}) AS page JOIN jobs USING (serial) {3} ORDER BY key {4}, serial {4}",
                  kParameters, job_columns(), select_page(search), congestion_join(),
                  direction_of(search)),
      {search.id, search.cluster, search.user, search.account, search.partition, search.name,
       search.text, host_keys(search.hosts), search.states, as_bigints(search.switches), links,
       search.during.from, search.during.to, after.as_of,
       search.after ? std::optional{after.key} : std::nullopt, after.serial});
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
