#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/naming.h"

namespace weft {

/// Where each host meets the fabric.
class HostDirectory {
 public:
  struct Host {
    std::string name;
    /// Its adapters' ports, ordered by description so that rail N means the same on each host.
    std::vector<PortIndex> rails;
  };

  explicit HostDirectory(const Topology& topology, const Naming& naming = {});

  /// Empty for a host that is not on this fabric.
  std::span<const PortIndex> rails(std::string_view host) const;
  /// Empty for a node that is in no host. All of a host's adapters give one spelling.
  const std::string& host_of(NodeIndex node) const { return by_node_[node]; }
  /// By host_key().
  const std::map<std::string, Host>& all() const { return hosts_; }

 private:
  std::map<std::string, Host> hosts_;
  std::vector<std::string> by_node_;
};

}  // namespace weft
