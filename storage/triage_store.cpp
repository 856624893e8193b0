#include "storage/triage_store.h"

#include "storage/nullable.h"

namespace weft::storage {
namespace {

Silence silence_in(const Row& row) {
  Silence silence{
      .id = row[0].integer(), .during = {row[1].time(), row[2].time()}, .comment = row[8].text()};
  if (!row[3].is_null()) silence.fabric = row[3].text();
  if (!row[4].is_null()) silence.kind = parse_event_kind(row[4].text()).value();
  if (!row[5].is_null()) silence.host = row[5].text();
  if (!row[6].is_null()) silence.node = parse_guid(row[6].text()).value();
  if (!row[7].is_null()) silence.port = static_cast<PortNumber>(row[7].integer());
  if (!row[9].is_null()) silence.rule = row[9].text();
  if (!row[10].is_null()) silence.job = row[10].text();
  return silence;
}

}  // namespace

Triage load_triage(Connection& sql) {
  Triage triage;
  for (const Row& row :
       sql.query("SELECT fabric, event, unix_ms(at), comment FROM acknowledgements")) {
    triage.acknowledgements[{row[0].text(), row[1].text()}] = {row[2].time(), row[3].text()};
  }
  for (const Row& row :
       sql.query("SELECT id, unix_ms(since), unix_ms(until), fabric, kind, host, guid, port,"
                 " comment, rule, job FROM silences ORDER BY id")) {
    triage.silences.push_back(silence_in(row));
  }
  for (const Row& row : sql.query("SELECT counter, per_hour FROM thresholds")) {
    for (const Counter counter : kCounters) {
      if (to_string(counter) == row[0].text()) triage.thresholds[counter] = row[1].integer();
    }
  }
  return triage;
}

void store_acknowledgement(Connection& sql, const std::string& fabric, const std::string& event,
                           const std::optional<Acknowledgement>& acknowledgement) {
  sql.query("DELETE FROM acknowledgements WHERE fabric = $1 AND event = $2", {fabric, event});
  if (!acknowledgement) return;
  sql.query("INSERT INTO acknowledgements VALUES ($1, $2, $3, $4)",
            {fabric, event, acknowledgement->at, acknowledgement->comment});
}

void store_threshold(Connection& sql, Counter counter, std::optional<std::uint64_t> per_hour) {
  const std::string name{to_string(counter)};
  sql.query("DELETE FROM thresholds WHERE counter = $1", {name});
  if (per_hour) sql.query("INSERT INTO thresholds VALUES ($1, $2)", {name, *per_hour});
}

std::int64_t add_silence(Connection& sql, const Silence& silence) {
  const Rows added = sql.query(
      "INSERT INTO silences VALUES (DEFAULT, $1, $2, $3, $4, $5, $6, $7, $8, $9, $10)"
      " RETURNING id",
      {silence.during.from, silence.during.to, silence.fabric, text_of(silence.kind), silence.host,
       text_of(silence.node), silence.port, silence.comment, silence.rule, silence.job});
  return added[0][0].integer();
}

bool end_silence(Connection& sql, std::int64_t id, Time now) {
  return !sql.query("UPDATE silences SET until = $2 WHERE id = $1 AND until > $2 RETURNING id",
                    {id, now})
              .empty();
}

}  // namespace weft::storage
