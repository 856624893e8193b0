#include "storage/fabric_store.h"

#include <fmt/core.h>

#include <boost/json.hpp>

#include "runtime/compression.h"
#include "storage/partitions.h"

namespace weft::storage {
namespace {

namespace json = boost::json;

std::string to_json(const Node& node) {
  json::array ports;
  for (const Port& port : node.ports) {
    ports.push_back(json::object{{"port", port.number},
                                 {"guid", to_string(port.guid)},
                                 {"lid", port.lid},
                                 {"lmc", port.lmc},
                                 {"lanes", port.rate.lanes},
                                 {"speed", to_string(port.rate.speed)},
                                 {"possible_lanes", port.possible.lanes},
                                 {"possible_speed", to_string(port.possible.speed)},
                                 {"peer_guid", to_string(port.peer.guid)},
                                 {"peer_port", port.peer.port}});
  }
  return json::serialize(json::object{{"guid", to_string(node.guid)},
                                      {"system_guid", to_string(node.system_guid)},
                                      {"kind", to_string(node.kind)},
                                      {"description", node.description},
                                      {"vendor_id", node.vendor_id},
                                      {"device_id", node.device_id},
                                      {"port_count", node.port_count},
                                      {"tick", node.tick ? json::value(*node.tick) : nullptr},
                                      {"ports", std::move(ports)}});
}

Guid guid_in(const json::value& text) { return parse_guid(text.as_string()).value(); }

LinkRate rate_in(const json::value& lanes, const json::value& speed) {
  return {lanes.to_number<std::uint8_t>(),
          parse_link_speed(speed.as_string()).value_or(LinkSpeed::kUnknown)};
}

Node node_in(const Field& field) {
  const json::value in = json::parse(field.text());
  Node node{.guid = guid_in(in.at("guid")),
            .system_guid = guid_in(in.at("system_guid")),
            .description = std::string{in.at("description").as_string()},
            .vendor_id = in.at("vendor_id").to_number<std::uint32_t>(),
            .device_id = in.at("device_id").to_number<std::uint16_t>(),
            .port_count = in.at("port_count").to_number<PortNumber>()};
  for (const NodeKind kind : {NodeKind::kSwitch, NodeKind::kRouter, NodeKind::kAggregation}) {
    if (in.at("kind").as_string() == to_string(kind)) node.kind = kind;
  }
  if (!in.at("tick").is_null()) node.tick = in.at("tick").to_number<std::uint8_t>();
  for (const json::value& port : in.at("ports").as_array()) {
    node.ports.push_back(
        {.number = port.at("port").to_number<PortNumber>(),
         .guid = guid_in(port.at("guid")),
         .lid = port.at("lid").to_number<Lid>(),
         .lmc = port.at("lmc").to_number<std::uint8_t>(),
         .rate = rate_in(port.at("lanes"), port.at("speed")),
         .peer = {guid_in(port.at("peer_guid")), port.at("peer_port").to_number<PortNumber>()},
         .possible = rate_in(port.at("possible_lanes"), port.at("possible_speed"))});
  }
  return node;
}

/// Also makes writers of one fabric take turns, because each reads what the last one wrote.
void claim_fabric(Connection& sql, const std::string& fabric) {
  sql.query("INSERT INTO fabrics VALUES ($1) ON CONFLICT (name) DO UPDATE SET name = $1", {fabric});
}

Topology load_topology(Connection& sql, const std::string& fabric, Time at) {
  std::vector<Node> nodes;
  for (const Row& row : sql.query("SELECT DISTINCT ON (guid) node FROM node_versions"
                                  " WHERE fabric = $1 AND since <= $2 ORDER BY guid, since DESC",
                                  {fabric, at})) {
    if (!row[0].is_null()) nodes.push_back(node_in(row[0]));
  }
  return Topology{std::move(nodes)};
}

void store_changes(Connection& sql, const std::string& fabric, Time at, const Topology& before,
                   const Topology& after) {
  std::vector<std::string> guids;
  std::vector<std::optional<std::string>> nodes;
  for (const Node& node : after.nodes()) {
    const Node* old = before.find(node.guid);
    if (old != nullptr && *old == node) continue;
    guids.push_back(to_string(node.guid));
    nodes.emplace_back(to_json(node));
  }
  for (const Node& node : before.nodes()) {
    if (after.find(node.guid) != nullptr) continue;
    guids.push_back(to_string(node.guid));
    nodes.emplace_back();
  }
  sql.query(
      "INSERT INTO node_versions SELECT $1, guid, $2, node"
      " FROM unnest($3::text[], $4::jsonb[]) AS changed (guid, node)"
      " ON CONFLICT (fabric, guid, since) DO UPDATE SET node = excluded.node",
      {fabric, at, guids, nodes});
}

void store_table(Connection& sql, const std::string& fabric, Time at,
                 const ForwardingTable& table) {
  const std::string guid = to_string(table.switch_guid);
  const std::string ports =
      compress({reinterpret_cast<const char*>(table.ports.data()), table.ports.size()});
  const auto put = [&](Time since, Time last_read, const std::string& packed) {
    sql.query(
        "INSERT INTO forwarding_tables VALUES ($1, $2, $3, $4, $5)"
        " ON CONFLICT (fabric, switch_guid, since) DO UPDATE SET last_read = $4, ports = $5",
        {fabric, guid, since, last_read, Bytes{packed}});
  };
  const Rows earlier = sql.query(
      "SELECT unix_ms(since), unix_ms(last_read), ports FROM forwarding_tables"
      " WHERE fabric = $1 AND switch_guid = $2 AND since <= $3 ORDER BY since DESC LIMIT 1",
      {fabric, guid, at});
  if (earlier.empty()) return put(at, at, ports);

  const Time since = earlier[0][0].time();
  const Time last_read = earlier[0][1].time();
  const std::string known = earlier[0][2].bytes();
  if (known == ports) return put(since, std::max(at, last_read), ports);
  if (last_read > at) {
    // This reading comes late, and the table has been seen back in its earlier form since.
    put(since, since, known);
    put(last_read, last_read, known);
  }
  put(at, at, ports);
}

}  // namespace

void store_topology(Connection& sql, const TopologyRecord& record) {
  const std::string& fabric = record.fabric;
  claim_fabric(sql, fabric);
  // If this record comes late, the next discovery must be restated as changes from it.
  const Field next =
      sql.query("SELECT unix_ms(min(at)) FROM discoveries WHERE fabric = $1 AND at > $2",
                {fabric, record.at})[0][0];
  // It was replaced before any moment that is kept, and the versions that it would amend are gone.
  if (!next.is_null() && next.time() <= std::ranges::min(horizons(sql).kept_from)) return;
  const auto& manager = record.manager;
  sql.query(
      "INSERT INTO discoveries VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING",
      {fabric, record.at, manager ? std::optional{to_string(manager->port_guid)} : std::nullopt,
       manager ? std::optional{manager->lid} : std::nullopt, record.imported});
  const Topology later = next.is_null() ? Topology{} : load_topology(sql, fabric, next.time());
  store_changes(sql, fabric, record.at, load_topology(sql, fabric, record.at), *record.topology);
  if (!next.is_null()) store_changes(sql, fabric, next.time(), *record.topology, later);
}

void store_routes(Connection& sql, const RoutesRecord& record) {
  claim_fabric(sql, record.fabric);
  for (const SharedTable& table : record.tables) store_table(sql, record.fabric, record.at, *table);
  std::vector<std::string> guids;
  std::vector<Time> unchanged_since;
  for (const auto& [guid, since] : record.unchanged) {
    guids.push_back(to_string(guid));
    unchanged_since.push_back(since);
  }
  sql.query(
      "UPDATE forwarding_tables AS t SET last_read = $2"
      " FROM unnest($3::text[], $4::timestamptz[]) AS same (guid, since)"
      " WHERE fabric = $1 AND switch_guid = guid AND last_read BETWEEN same.since AND $2",
      {record.fabric, record.at, guids, unchanged_since});
}

std::vector<std::string> fabric_names(Connection& sql) {
  std::vector<std::string> names;
  for (const Row& row : sql.query("SELECT name FROM fabrics")) names.push_back(row[0].text());
  return names;
}

std::optional<TopologyRecord> discovery_at(Connection& sql, const std::string& fabric, Time at) {
  const Rows found = sql.query(
      "SELECT unix_ms(at), manager_guid, manager_lid, imported FROM discoveries"
      " WHERE fabric = $1 AND at <= $2 ORDER BY at DESC LIMIT 1",
      {fabric, at});
  if (found.empty()) return std::nullopt;
  const Row& row = found[0];
  TopologyRecord record{.fabric = fabric,
                        .at = row[0].time(),

                        .imported = row[3].boolean()};
  if (!row[1].is_null())
    record.manager = {parse_guid(row[1].text()).value(), static_cast<Lid>(row[2].integer())};
  return record;
}

std::optional<TopologyRecord> topology_at(Connection& sql, const std::string& fabric, Time at) {
  auto record = discovery_at(sql, fabric, at);
  if (record) record->topology = std::make_shared<const Topology>(load_topology(sql, fabric, at));
  return record;
}

std::string topology_stamp(Connection& sql, const std::string& fabric, Time at) {
  // xmin is the transaction that last wrote the row.
  return sql
      .query(
          "SELECT concat_ws(' ', count(*), unix_ms(max(since)), sum(hashtext(xmin::text)))"
          " FROM node_versions WHERE fabric = $1 AND since <= $2",
          {fabric, at})[0][0]
      .text();
}

std::vector<TableVersion> table_versions_at(Connection& sql, const std::string& fabric, Time at) {
  std::vector<TableVersion> versions;
  for (const Row& row :
       sql.query("SELECT DISTINCT ON (switch_guid) switch_guid, unix_ms(since), unix_ms(last_read)"
                 " FROM forwarding_tables WHERE fabric = $1 AND since <= $2"
                 " ORDER BY switch_guid, since DESC",
                 {fabric, at})) {
    versions.push_back(
        {parse_guid(row[0].text()).value(), row[1].time(), std::min(at, row[2].time())});
  }
  return versions;
}

std::vector<RoutesRecord> routes_at(Connection& sql, const std::string& fabric, Time at) {
  constexpr std::size_t kMostLids = 1 << 16;
  std::vector<RoutesRecord> records;
  for (const Row& row :
       sql.query("SELECT DISTINCT ON (switch_guid) switch_guid, unix_ms(last_read), ports"
                 " FROM forwarding_tables WHERE fabric = $1 AND since <= $2 ORDER BY switch_guid, "
                 "since DESC",
                 {fabric, at})) {
    const std::string ports = decompress(row[2].bytes(), kMostLids);
    const ForwardingTable table{parse_guid(row[0].text()).value(), {ports.begin(), ports.end()}};
    records.push_back(
        {fabric, std::min(at, row[1].time()), {std::make_shared<const ForwardingTable>(table)}});
  }
  return records;
}

std::vector<PortSpell> port_spells(Connection& sql, const std::string& fabric, PortId port,
                                   TimeRange range) {
  std::vector<PortSpell> spells;
  for (const Row& row : sql.query(
           "WITH up AS (SELECT * FROM ("
           "  SELECT since, lead(since) OVER (ORDER BY since) AS until, node FROM node_versions"
           "  WHERE fabric = $1 AND guid = $2) versions"
           " WHERE node->'ports' @> jsonb_build_array(jsonb_build_object('port', $3::integer)))"
           " SELECT unix_ms(since), unix_ms(until), node FROM up WHERE since <= $5"
           " AND since >= coalesce((SELECT max(since) FROM up WHERE since <= $4), $4) ORDER BY "
           "since",
           {fabric, to_string(port.guid), port.port, range.from, range.to})) {
    spells.push_back({row[0].time(), row[1].is_null() ? std::nullopt : std::optional{row[1].time()},
                      node_in(row[2])});
  }
  return spells;
}

ScaleHistory scale_history(Connection& sql, const std::string& fabric, TimeRange range,
                           const std::optional<std::set<Guid>>& nodes, const Topology* present) {
  std::optional<std::vector<std::string>> guids;
  if (nodes) {
    guids.emplace();
    for (const Guid guid : *nodes) guids->push_back(to_string(guid));
  }
  ScaleHistory scales{present};
  for (const Row& row :
       sql.query("SELECT unix_ms(since), node FROM ("
                 "  SELECT DISTINCT guid FROM node_versions WHERE fabric = $1 AND since >= $4"
                 "   AND ($5::text[] IS NULL OR guid = ANY($5))) AS changed,"
                 " LATERAL ((SELECT since, node FROM node_versions WHERE fabric = $1 AND guid = "
                 "changed.guid"
                 "   AND since <= $2 ORDER BY since DESC LIMIT 1)"
                 "  UNION ALL SELECT since, node FROM node_versions WHERE fabric = $1 AND guid = "
                 "changed.guid"
                 "   AND since > $2 AND since <= $3) AS versions"
                 " WHERE node IS NOT NULL ORDER BY since",
                 {fabric, range.from, range.to, present != nullptr ? range.from : Time{}, guids})) {
    scales.add(row[0].time(), node_in(row[1]));
  }
  return scales;
}

void forget_structure_before(Connection& sql, Time until) {
  const auto forget = [&](const char* table, const char* key, const char* time) {
    sql.query(
        fmt::format("DELETE FROM {0} AS old WHERE {2} < $1 AND EXISTS (SELECT FROM {0} AS later"
                    " WHERE (later.fabric, later.{1}) = (old.fabric, old.{1})"
                    " AND later.{2} > old.{2} AND later.{2} <= $1)",
                    table, key, time),
        {until});
  };
  forget("node_versions", "guid", "since");
  forget("forwarding_tables", "switch_guid", "since");
  forget("discoveries", "fabric", "at");
}

}  // namespace weft::storage
