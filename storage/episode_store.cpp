#include <algorithm>

#include "storage/congestion_columns.h"
#include "storage/congestion_store.h"

namespace weft::storage {
namespace {

void store_jobs(Connection& sql, std::int64_t episode, const std::vector<EpisodeJob>& jobs) {
  KeyColumns keys;
  for (const EpisodeJob& job : jobs) keys.add(job.job);
  const auto seconds = [&](Seconds EpisodeJob::* part) {
    return column_of(jobs, [&](const EpisodeJob& job) { return (job.*part).count(); });
  };
  sql.query(
      "INSERT INTO episode_jobs SELECT DISTINCT ON (job) $1::bigint, job, first_seen, last_seen,"
      "  caused, suffered, carried, lost, basis"
      " FROM unnest($2::text[], $3::text[], $4::bigint[], $5::timestamptz[], $6::timestamptz[],"
      "   $7::float8[], $8::float8[], $9::float8[], $10::float8[], $11::text[])"
      "  AS part(cluster, id, attempt, first_seen, last_seen, caused, suffered, carried, lost, "
      "basis),"
      "  job_serial(cluster, id, attempt, last_seen) AS job"
      " WHERE job IS NOT NULL ORDER BY job, last_seen DESC"
      " ON CONFLICT (episode, job) DO UPDATE SET"
      "  (last_seen, caused_seconds, suffered_seconds, carried_seconds, lost_seconds, basis)"
      "  = (excluded.last_seen, excluded.caused_seconds, excluded.suffered_seconds,"
      "     excluded.carried_seconds, excluded.lost_seconds, excluded.basis)"
      "  WHERE episode_jobs.last_seen <> excluded.last_seen",
      {episode, keys.clusters, keys.ids, keys.attempts,
       column_of(jobs, [](const EpisodeJob& job) { return job.during.from; }),
       column_of(jobs, [](const EpisodeJob& job) { return job.during.to; }),
       seconds(&EpisodeJob::caused), seconds(&EpisodeJob::suffered), seconds(&EpisodeJob::carried),
       seconds(&EpisodeJob::lost),
       column_of(jobs, [](const EpisodeJob& job) { return std::string{to_string(job.basis)}; })});
}

void load_jobs(Connection& sql, const std::vector<std::int64_t>& serials,
               std::vector<Episode>& episodes) {
  for (const Row& row :
       sql.query("SELECT array_position($1::bigint[], episode) - 1, cluster, id, attempt,"
                 "  unix_ms(first_seen), unix_ms(last_seen), caused_seconds, suffered_seconds,"
                 "  carried_seconds, lost_seconds, basis"
                 " FROM episode_jobs JOIN jobs ON serial = job WHERE episode = ANY($1::bigint[])"
                 " ORDER BY carried_seconds DESC, lost_seconds DESC, serial",
                 {serials})) {
    episodes.at(row[0].integer())
        .jobs.push_back({.job = key_in(row, 1),
                         .during = {row[4].time(), row[5].time()},
                         .caused = seconds_in(row[6]),
                         .suffered = seconds_in(row[7]),
                         .carried = seconds_in(row[8]),
                         .lost = seconds_in(row[9]),
                         .basis = basis_named(row[10].text())});
  }
}

}  // namespace

void store_episode(Connection& sql, const Episode& episode) {
  const Rows stored = sql.query(
      "INSERT INTO episodes (fabric, root, started, last_seen, open, kind, peak_at, peak_lost,"
      "  lost_bytes, peak) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)"
      " ON CONFLICT (fabric, root, started) DO UPDATE SET"
      "  (last_seen, open, kind, peak_at, peak_lost, lost_bytes) = ($4, $5, $6, $7, $8, $9),"
      "  peak = CASE WHEN episodes.peak_at = $7 THEN episodes.peak ELSE excluded.peak END"
      " RETURNING serial",
      {episode.fabric, to_string(episode.peak.root), episode.during.from, episode.during.to,
       episode.open, std::string{to_string(episode.peak.kind)}, episode.peak_at, episode.peak.lost,
       episode.lost_bytes, tree_to_json(episode.peak)});
  if (!episode.jobs.empty()) store_jobs(sql, stored[0][0].integer(), episode.jobs);
}

void store_state(Connection& sql, const std::string& fabric, const StandingTree& state) {
  sql.query(
      "INSERT INTO episode_states SELECT serial, $4, $5 FROM episodes"
      " WHERE fabric = $1 AND root = $2 AND started = $3 ON CONFLICT DO NOTHING",
      {fabric, to_string(state.tree.root), state.since, state.at, tree_to_json(state.tree)});
}

void store_span(Connection& sql, const std::string& fabric, TimeRange span) {
  sql.query(
      "INSERT INTO diagnosed_spans VALUES ($1, $2, $3)"
      " ON CONFLICT (fabric, started) DO UPDATE SET until = $3",
      {fabric, span.from, span.to});
}

std::vector<TimeRange> undiagnosed(Connection& sql, const std::string& fabric, TimeRange range) {
  std::vector<TimeRange> gaps;
  Time from = range.from;
  for (const Row& row : sql.query("SELECT unix_ms(started), unix_ms(until) FROM diagnosed_spans"
                                  " WHERE fabric = $1 AND until >= $2 ORDER BY started",
                                  {fabric, range.from})) {
    if (from >= range.to) break;
    if (row[0].time() > from) gaps.push_back({from, row[0].time()});
    from = std::max(from, row[1].time());
  }
  if (from < range.to) gaps.push_back({from, kLatestTime});
  return gaps;
}

void close_open_episodes(Connection& sql) {
  sql.query("UPDATE episodes SET open = false WHERE open");
}

std::vector<Episode> search_episodes(Connection& sql, const EpisodeSearch& search) {
  const std::string order = !search.worst_first ? ""
                            : search.job        ? "part.lost_seconds DESC, lost_bytes DESC,"
                                                : "lost_bytes DESC,";
  const std::string join = search.job ? "JOIN" : "LEFT JOIN";
  const auto root = search.root ? std::optional{to_string(*search.root)} : std::nullopt;
  std::vector<std::int64_t> serials;
  std::vector<Episode> episodes;
  for (const Row& row : sql.query(
           "SELECT serial, fabric, unix_ms(started), unix_ms(e.last_seen), open, unix_ms(peak_at),"
           " peak, lost_bytes FROM episodes e " +
               join +
               " episode_jobs part ON episode = serial AND job = $5::bigint"
               " WHERE e.last_seen >= $1 AND started <= $2 AND ($3::text IS NULL OR fabric = $3)"
               "  AND ($4::text IS NULL OR root = $4) ORDER BY " +
               order + " started DESC, serial DESC LIMIT $6",
           {search.during.from, search.during.to, search.fabric, root, search.job,
            search.limit + 1})) {
    serials.push_back(row[0].integer());
    episodes.push_back({.fabric = row[1].text(),
                        .during = {row[2].time(), row[3].time()},
                        .open = row[4].boolean(),
                        .peak_at = row[5].time(),
                        .peak = tree_from_json(row[6].text()),
                        .lost_bytes = std::stod(row[7].text())});
  }
  if (!episodes.empty()) load_jobs(sql, serials, episodes);
  return episodes;
}

Congestion congestion_at(Connection& sql, const std::string& fabric, Time at) {
  Congestion congestion;
  const Rows span = sql.query(
      "SELECT until >= $2 FROM diagnosed_spans WHERE fabric = $1 AND started <= $2"
      " ORDER BY started DESC LIMIT 1",
      {fabric, at});
  if (!span.empty() && span[0][0].boolean()) congestion.at = at;
  // The first state is stored once the episode has lasted a moment, and stands for its start too.
  for (const Row& row : sql.query(
           "SELECT unix_ms(started), unix_ms(state.at), tree FROM episodes, LATERAL ("
           "  (SELECT at, tree FROM episode_states WHERE episode = serial AND at <= $2"
           "   ORDER BY at DESC LIMIT 1) UNION ALL"
           "  (SELECT at, tree FROM episode_states WHERE episode = serial ORDER BY at LIMIT 1)"
           "  ORDER BY at DESC LIMIT 1) state"
           " WHERE fabric = $1 AND started <= $2 AND last_seen >= $2 ORDER BY serial",
           {fabric, at})) {
    congestion.trees.push_back({row[0].time(), row[1].time(), tree_from_json(row[2].text())});
  }
  std::ranges::stable_sort(congestion.trees, std::greater{},
                           [](const StandingTree& standing) { return standing.tree.lost; });
  return congestion;
}

}  // namespace weft::storage
