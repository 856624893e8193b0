#pragma once

#include <functional>
#include <optional>

#include "collectors/fabric/engine.h"
#include "model/routes.h"

namespace weft::fabric {

/// Reads one switch's linear forwarding table as the engine steps. `done` gets nothing unless the
/// table was read whole.
void read_table(Engine& engine, Guid guid, const DirectedRoute& route, Effort effort,
                std::function<void(std::optional<ForwardingTable>)> done);

}  // namespace weft::fabric
