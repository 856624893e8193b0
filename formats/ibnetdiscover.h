#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/topology.h"

namespace weft::formats {

struct TopologyFile {
  Topology topology;
  std::optional<Guid> origin;         ///< The GUID of the port that the fabric was seen from.
  std::vector<std::string> warnings;  ///< What was left out and why, each with its line number.
  bool adapters_by_port = false;      ///< It is `-p` output: see below.
};

/// Whether the text describes a node as read_ibnetdiscover() expects.
bool holds_topology(std::string_view contents);

/// Reads the output of `ibnetdiscover`, plain or with `-g`, `-f` or `-p`, or ibdiagnet's file in
/// that format, whose port labels are dropped. Lines that belong to no record (prompts, banners,
/// errors) are passed over. Throws FormatError.
///
/// `-p` gives no device ids and no adapter's node GUID, so there each adapter port becomes a node
/// with the port's GUID.
TopologyFile read_ibnetdiscover(std::string_view contents);

}  // namespace weft::formats
