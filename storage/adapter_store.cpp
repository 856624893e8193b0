#include "storage/adapter_store.h"

namespace weft::storage {

void store_adapters(Connection& sql, const HostAdapters& record) {
  const auto own_homes = [&] {
    return sql
        .query(
            "SELECT coalesce(string_agg(guid || device, ' ' ORDER BY guid), '')"
            " FROM adapter_homes WHERE host = $1",
            {record.host})[0][0]
        .text();
  };
  const std::string before = own_homes();
  for (const auto& [guid, device] : record.adapters) {
    sql.query(
        "INSERT INTO adapter_homes SELECT $1, $2, $3, $4"
        "  WHERE NOT EXISTS (SELECT FROM adapter_homes WHERE host = $2 AND seen > $4)"
        " ON CONFLICT (guid) DO UPDATE SET host = $2, device = $3, seen = $4"
        "  WHERE adapter_homes.seen <= $4",
        {to_string(guid), record.host, device, record.at});
  }
  sql.query("DELETE FROM adapter_homes WHERE host = $1 AND seen < $2", {record.host, record.at});
  if (own_homes() != before) sql.query("UPDATE adapter_homes_version SET version = version + 1");
}

std::int64_t homes_version(Connection& sql) {
  return sql.query("SELECT version FROM adapter_homes_version").at(0)[0].integer();
}

std::map<Guid, AdapterHome> load_homes(Connection& sql) {
  std::map<Guid, AdapterHome> homes;
  for (const Row& row : sql.query("SELECT guid, host, device FROM adapter_homes")) {
    homes[parse_guid(row[0].text()).value()] = {row[1].text(), row[2].text()};
  }
  return homes;
}

}  // namespace weft::storage
