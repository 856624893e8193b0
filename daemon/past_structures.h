#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "model/fabric_view.h"
#include "storage/sql.h"

namespace weft::daemon {

/// Topologies and routes of past moments. They seldom change and are slow to build, so the last few
/// are kept, for as long as the database says that they are still right. Any thread may use it.
class PastStructures {
 public:
  /// Null if the fabric had not been discovered by then.
  std::shared_ptr<const FabricLayout> layout_at(storage::Connection& sql, const std::string& fabric,
                                                Time at,
                                                const std::shared_ptr<const Naming>& naming);

  /// With its routes, and no counters yet. Empty if the fabric had not been discovered by then.
  std::optional<FabricView> view_at(storage::Connection& sql, const std::string& fabric, Time at,
                                    const std::shared_ptr<const Naming>& naming);

 private:
  struct KeptLayout {
    std::string fabric;
    std::string stamp;
    std::shared_ptr<const Naming> naming;
    std::shared_ptr<const FabricLayout> layout;
  };

  struct KeptRoutes {
    std::vector<std::pair<Guid, Time>> versions;
    std::shared_ptr<const Routes> routes;
  };

  void add_routes(storage::Connection& sql, FabricView& view, Time at);

  /// Held while one is built, so that many who ask at once do not each build their own.
  std::mutex mutex_;
  std::deque<KeptLayout> layouts_;            ///< The one last used first.
  std::map<std::string, KeptRoutes> routes_;  ///< By fabric.
};

}  // namespace weft::daemon
