#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/guid.h"
#include "storage/sql.h"

namespace weft::storage {

/// Some of a fabric's ports.
struct PortFilter {
  static PortFilter only(const std::vector<PortId>& ports);

  bool has(PortId port) const {
    return (!nodes || nodes->contains(port.guid)) && (ports.empty() || ports.contains(port));
  }

  std::optional<std::set<Guid>> nodes;  ///< Empty for all.
  std::set<PortId> ports;               ///< Empty for all that the nodes have.
};

/// A shard's number is a 1 and then the top bits of a hash of the node's GUID, so a reader needs no
/// topology to find a port. As a fabric grows, shard N is split into 2N and 2N + 1, and blocks that
/// were written before stay as they are.
using Shard = int;

class Sharding {
 public:
  /// The fabric's present one.
  static Sharding of(Connection& sql, const std::string& fabric);
  /// The same, first split if that many ports call for it.
  static Sharding for_ports(Connection& sql, const std::string& fabric, std::size_t ports);

  Shard shard_of(Guid guid) const {
    const std::uint64_t hash = guid.value * 0x9e3779b97f4a7c15;
    return static_cast<Shard>((hash >> 32 | std::uint64_t{1} << 32) >> (32 - bits_));
  }

  /// Also the lowest shard's number.
  int count() const { return 1 << bits_; }
  /// In order.
  std::vector<Shard> shards_of(const PortFilter& filter) const;

 private:
  explicit Sharding(unsigned bits) : bits_(bits) {}

  unsigned bits_;
};

}  // namespace weft::storage
