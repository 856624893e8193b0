#include "storage/change_store.h"

namespace weft::storage {

std::vector<TopologyChange> topology_changes(Connection& sql, const std::string& fabric,
                                             TimeRange during, std::size_t most) {
  std::vector<TopologyChange> changes;
  for (const Row& row :
       sql.query("SELECT unix_ms(at), kind, guid, port, peer_guid, peer_port, description,"
                 " coalesce(before, ''), coalesce(after, '') FROM view_topology_changes"
                 " WHERE fabric = $1 AND at BETWEEN $2 AND $3"
                 " ORDER BY at DESC, port IS NOT NULL, guid, port, kind DESC LIMIT $4",
                 {fabric, during.from, during.to, most})) {
    TopologyChange& change =
        changes.emplace_back(TopologyChange{.at = row[0].time(),
                                            .kind = row[1].text(),
                                            .guid = parse_guid(row[2].text()).value(),
                                            .description = row[6].text(),
                                            .before = row[7].text(),
                                            .after = row[8].text()});
    if (row[3].is_null()) continue;
    change.port = static_cast<PortNumber>(row[3].integer());
    change.peer = {parse_guid(row[4].text()).value(), static_cast<PortNumber>(row[5].integer())};
  }
  return changes;
}

}  // namespace weft::storage
