#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/topology.h"

namespace weft {

/// The description without its padding, or the GUID where it is blank.
std::string display_name(const Node& node);

/// The host that an adapter's description names (`n17 mlx5_0`, `n17 HCA-1`). Vendor defaults and
/// nodes of other kinds name none.
std::optional<std::string> host_of(const Node& node);

/// What the spellings of one host have in common: lower case, and no domain.
std::string host_key(std::string_view name);

/// Where each host meets the fabric.
class HostDirectory {
 public:
  explicit HostDirectory(const Topology& topology);

  /// The host's adapter ports, ordered by description so that rail N means the same on each host.
  /// Empty for a host that is not on this fabric.
  std::span<const PortIndex> rails(std::string_view host) const;

 private:
  std::unordered_map<std::string, std::vector<PortIndex>> rails_;
};

}  // namespace weft
