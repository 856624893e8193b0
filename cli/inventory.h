#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/api.h"
#include "model/topology.h"

namespace weft::cli {

/// A fabric's nodes and links, under the names that users know them by.
struct Inventory {
  struct Device {
    std::string kind;  ///< As the API spells it.
    std::string name;
    std::string description;
    std::string host;  ///< Empty if it is in none.
    int tier = 0;      ///< 1 for a leaf; 0 for what is no switch, or where it is unknown.
    bool shares_name = false;

    bool is_switch() const { return kind == "switch"; }
  };

  struct Link {
    PortId a;
    PortId b;
    LinkRate rate;
  };

  /// From the API's topology. Throws BadJson.
  static Inventory from_json(std::string fabric, const Json& topology);
  /// From a file's, which has no tiers or chassis and whose hosts are not needed.
  static Inventory from_topology(const Topology& topology);
  static Inventory fetch(Api& api, const std::string& fabric);

  /// A node's or a chassis's name, with its GUID if the name does not tell it from the others.
  std::string name_of(Guid guid) const;
  /// `leaf1/7`.
  std::string name_of(PortId port) const;

  std::string fabric;
  std::map<Guid, Device> devices;
  std::vector<Link> links;
  std::map<std::string, std::vector<PortId>> rails;  ///< By host.
  std::map<Guid, std::string> chassis;
};

/// The fabric given with --fabric or, for an empty name, all of them.
std::vector<Inventory> fetch_inventories(Api& api, const std::string& fabric);

/// What a managed switch is called: `leaf1` for `MF0;leaf1:MQM8700/U1`. Other names stay whole.
std::string short_name(const std::string& name);

/// `4x EDR`, or as much of that as is known.
std::string describe(LinkRate rate);

// Parts of the API's replies. They throw BadJson.
Guid guid_from(const Json& guid);
PortId port_from(const Json& port);
LinkRate rate_from(const Json& link);

}  // namespace weft::cli
