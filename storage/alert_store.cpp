#include "storage/alert_store.h"

#include "storage/nullable.h"

namespace weft::storage {
namespace {

const std::string kSelectAlerts =
    "SELECT id, rule, scope, severity, to_json(labels), message, fabric, port, peer, node,"
    " job_cluster, job, job_attempt, job_user, to_json(hosts), metric, threshold, above, value,"
    " worst, unix_ms(since), unix_ms(fired), unix_ms(ended), ending, announced,"
    " to_json(told_firing), to_json(told_ending), settled FROM alerts ";

Alert alert_in(const Row& row) {
  Alert alert{.id = row[0].text(),
              .rule = row[1].text(),
              .scope = enumerator_named<AlertScope>(kAlertScopes, row[2].text()).value(),
              .severity = parse_severity(row[3].text()).value(),
              .message = row[5].text(),
              .fabric = row[6].text(),
              .port = port_in(row[7]),
              .peer = port_in(row[8]),
              .node = row[9].text(),
              .user = row[13].text(),
              .hosts = row[14].texts(),
              .metric = row[15].text(),
              .value = number_in(row[18]),
              .worst = number_in(row[19]),
              .since = row[20].time(),
              .fired = row[21].time()};
  for (const std::string& label : row[4].texts())
    alert.labels[label.substr(0, label.find('='))] = label.substr(label.find('=') + 1);
  if (!row[11].is_null())
    alert.job = JobKey{row[10].text(), row[11].text(), std::uint32_t(row[12].integer())};
  if (const auto threshold = number_in(row[16]))
    alert.threshold = Threshold{*threshold, row[17].boolean()};
  if (!row[22].is_null()) {
    alert.ended = row[22].time();
    alert.ending = enumerator_named<AlertEnding>(kAlertEndings, row[23].text()).value();
  }
  return alert;
}

std::vector<AlertRecord> records_in(const Rows& rows) {
  const auto set_in = [](const Field& field) {
    const std::vector<std::string> texts = field.texts();
    return std::set<std::string>{texts.begin(), texts.end()};
  };
  std::vector<AlertRecord> records;
  for (const Row& row : rows) {
    records.push_back(
        {alert_in(row), row[24].boolean(), set_in(row[25]), set_in(row[26]), row[27].boolean()});
  }
  return records;
}

template <typename Whole, typename Part>
std::optional<Part> part_of(const std::optional<Whole>& whole, Part Whole::* part) {
  return whole ? std::optional{*whole.*part} : std::nullopt;
}

std::vector<std::string> list_of(const std::set<std::string>& set) {
  return {set.begin(), set.end()};
}

}  // namespace

void store_alert(Connection& sql, const AlertRecord& record) {
  const Alert& alert = record.alert;
  std::vector<std::string> labels;
  labels.reserve(alert.labels.size());
  for (const auto& [name, value] : alert.labels) labels.push_back(name + '=' + value);
  // clang-format off
  sql.query(
      "INSERT INTO alerts VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14,"
      " $15, $16, $17, $18, $19, $20, $21, $22, $23, $24, $25, $26, $27, $28)"
      " ON CONFLICT (id) DO UPDATE SET"
      " (threshold, value, worst, ended, ending, announced, told_firing, told_ending, settled)"
      " = ($17, $19, $20, $23, $24, $25, $26, $27, $28)",
      {alert.id, alert.rule, std::string{to_string(alert.scope)},
       std::string{to_string(alert.severity)}, labels, alert.message,
       alert.fabric, text_of(alert.port), text_of(alert.peer), alert.node,
       part_of(alert.job, &JobKey::cluster), part_of(alert.job, &JobKey::id),
       part_of(alert.job, &JobKey::attempt), alert.user, alert.hosts,
       alert.metric, part_of(alert.threshold, &Threshold::value),
       part_of(alert.threshold, &Threshold::above), alert.value, alert.worst,
       alert.since, alert.fired, alert.ended, text_of(alert.ending),
       record.announced, list_of(record.told_firing), list_of(record.told_ending), record.settled});
  // clang-format on
}

std::vector<AlertRecord> unsettled_alerts(Connection& sql) {
  return records_in(sql.query(kSelectAlerts + "WHERE NOT settled ORDER BY fired"));
}

std::vector<AlertRecord> search_alerts(Connection& sql, const AlertSearch& search) {
  return records_in(sql.query(
      kSelectAlerts + "WHERE (ended IS NULL OR ended >= $1) AND fired <= $2"
                      " AND ($3::text IS NULL OR fabric = $3) AND ($4::text IS NULL OR rule = $4)"
                      " AND ($5::text IS NULL OR job = $5) ORDER BY fired DESC, id LIMIT $6",
      {search.during.from, search.during.to, search.fabric, search.rule, search.job,
       search.limit + 1}));
}

}  // namespace weft::storage
