#include "storage/route_changes.h"

#include "runtime/compression.h"

namespace weft::storage {

std::vector<RoutesRecord> route_changes(Connection& sql, const std::string& fabric, TimeRange range,
                                        std::size_t most) {
  constexpr std::size_t kMostLids = 1 << 16;
  std::vector<RoutesRecord> records;
  for (const Row& row : sql.query("SELECT switch_guid, unix_ms(since), ports FROM forwarding_tables"
                                  " WHERE fabric = $1 AND since > $2 AND since <= $3"
                                  " ORDER BY since, switch_guid LIMIT $4",
                                  {fabric, range.from, range.to, most})) {
    const std::string ports = decompress(row[2].bytes(), kMostLids);
    const ForwardingTable table{parse_guid(row[0].text()).value(), {ports.begin(), ports.end()}};
    records.push_back({fabric, row[1].time(), {std::make_shared<const ForwardingTable>(table)}});
  }
  return records;
}

}  // namespace weft::storage
