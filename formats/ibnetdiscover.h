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
};

/// Reads the output of `ibnetdiscover`, plain or with `-g`, `-f` or `-p`. Lines that belong to no
/// record (prompts, banners, errors) are passed over. Throws FormatError.
///
/// `-p` gives no device ids and no adapter's node GUID, so there each adapter port becomes a node
/// with the port's GUID.
TopologyFile read_ibnetdiscover(std::string_view contents);

}  // namespace weft::formats
