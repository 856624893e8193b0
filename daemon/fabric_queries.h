#pragma once

#include "daemon/live_state.h"
#include "daemon/past_structures.h"
#include "storage/database.h"
#include "web/sources.h"

namespace weft::daemon {

/// Answers for the present from memory, and for the past from the database.
class FabricQueries : public web::FabricSource {
 public:
  FabricQueries(LiveState& live, storage::Database& database) : live_(live), database_(database) {}

  std::vector<FabricView> live_views() override { return live_.views(); }
  FabricView view(const std::string& fabric, std::optional<Time> at, web::Detail detail) override;

  std::optional<Time> last_up(const std::string& fabric, PortId port, Time by) override;

  PastStructures& past_structures() { return past_; }

 private:
  FabricView known(std::optional<FabricView> view, const std::string& fabric) const;

  LiveState& live_;
  storage::Database& database_;
  PastStructures past_;
};

}  // namespace weft::daemon
