#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/sim/fabric.h"
#include "tools/sim/fault.h"

namespace weft::sim {

/// The nodes that a description, a host, a GUID or a hostlist of those stands for. Throws Failure.
std::vector<NodeIndex> find_nodes(const Topology& topology, const std::string& names);

/// Reads a fault's keys, and throws Failure at any that does not fit. A key without a default
/// value is required. It refers to both arguments.
class FaultKeys {
 public:
  FaultKeys(const Fault& fault, const Fabric& fabric) : fault_(fault), fabric_(fabric) {}

  const Fabric& fabric() const { return fabric_; }
  bool has(const std::string& key);
  std::string text(const std::string& key, const std::string& expected);
  /// In decimal, or in hexadecimal after 0x.
  std::uint64_t whole(const std::string& key, std::uint64_t least, std::uint64_t most,
                      std::optional<std::uint64_t> otherwise = {});
  double number(const std::string& key, double most, std::optional<double> otherwise = {});
  Elapsed duration(const std::string& key, std::optional<Elapsed> otherwise = {});
  /// The position in `choices` of each word in a list with commas.
  std::vector<std::size_t> choices(const std::string& key,
                                   const std::vector<std::string_view>& choices);
  std::vector<Counter> counters();
  /// By `class`. Both, if it is left out.
  Classes classes();

  /// By `node`, or by `fraction` and `seed`.
  std::vector<NodeIndex> nodes();
  std::vector<NodeIndex> nodes_or_all();
  /// The cabled ports of nodes(), or those among them that `port` or `peer` picks.
  std::vector<PortIndex> ports();
  /// The same, but a switch's must be picked.
  std::vector<PortIndex> links();
  /// The first cabled port of one node, or the one that `port_key` names.
  PortIndex address(const std::string& key, const std::string& port_key);
  NodeIndex one_switch();

  /// Call last.
  void refuse_unread() const;
  [[noreturn]] void unfit(const std::string& key, const std::string& expected) const;

 private:
  std::vector<NodeIndex> named(const std::string& key);

  const Fault& fault_;
  const Fabric& fabric_;
  std::vector<std::string> known_;
};

}  // namespace weft::sim
