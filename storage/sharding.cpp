#include "storage/sharding.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace weft::storage {

PortFilter PortFilter::only(const std::vector<PortId>& ports) {
  PortFilter filter{std::set<Guid>{}, {ports.begin(), ports.end()}};
  for (const PortId port : ports) filter.nodes->insert(port.guid);
  return filter;
}

Sharding Sharding::of(Connection& sql, const std::string& fabric) {
  const Rows found = sql.prepared("SELECT bits FROM shardings WHERE fabric = $1", {fabric});
  return Sharding{found.empty() ? 0 : static_cast<unsigned>(found[0][0].integer())};
}

Sharding Sharding::for_ports(Connection& sql, const std::string& fabric, std::size_t ports) {
  constexpr std::size_t kMostPortsPerShard = 256;
  constexpr unsigned kMostBits = 12;
  const auto bits = std::min<unsigned>(std::bit_width(ports / kMostPortsPerShard), kMostBits);
  if (const Sharding present = of(sql, fabric); present.bits_ >= bits) return present;
  sql.query(
      "INSERT INTO shardings VALUES ($1, $2)"
      " ON CONFLICT (fabric) DO UPDATE SET bits = greatest(shardings.bits, $2)",
      {fabric, bits});
  return Sharding{bits};
}

std::vector<Shard> Sharding::shards_of(const PortFilter& filter) const {
  if (!filter.nodes) {
    std::vector<Shard> all(count());
    std::iota(all.begin(), all.end(), count());
    return all;
  }
  std::set<Shard> some;
  for (const Guid node : *filter.nodes) some.insert(shard_of(node));
  return {some.begin(), some.end()};
}

}  // namespace weft::storage
