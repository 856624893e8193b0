#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/topology.h"

namespace weft {

/// What an admin has said about one node. An empty field says nothing.
struct Label {
  std::string name;
  std::string host;

  bool operator==(const Label&) const = default;
};

/// Finds the host in a description, if the description is of the kind that it knows.
using HostPattern = std::function<std::optional<std::string>(const std::string& description)>;

/// From a regular expression whose first group is the host. Throws std::invalid_argument.
HostPattern host_pattern(const std::string& expression);

/// Where weft-node has found an adapter.
struct AdapterHome {
  std::string host;
  std::string device;  ///< Like `mlx5_0`.

  bool operator==(const AdapterHome&) const = default;
};

/// A site's corrections to what devices say about themselves. Labels are the strongest.
struct Naming {
  std::map<Guid, Label> labels;
  std::map<Guid, std::string> name_map;  ///< An entry stands in for the description.
  HostPattern pattern;                   ///< Tried before the common spellings, if set.
  /// Below labels and the name map, and above descriptions, which may be stale or say nothing.
  std::map<Guid, AdapterHome> homes;
};

/// Without padding, and the GUID where there is nothing else.
std::string display_name(const Node& node, const Naming& naming = {});

/// The host that an adapter is in. Descriptions such as `n17 mlx5_0`, `n17 HCA-1` and `n17:mlx5_0`
/// name one. Vendor defaults and nodes of other kinds do not.
std::optional<std::string> host_of(const Node& node, const Naming& naming = {});

/// What the spellings of one host have in common: lower case, and no domain.
std::string host_key(std::string_view name);
std::vector<std::string> host_keys(const std::vector<std::string>& names);

}  // namespace weft
