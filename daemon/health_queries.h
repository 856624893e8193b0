#pragma once

#include "daemon/health_watch.h"
#include "web/sources.h"

namespace weft::daemon {

class HealthQueries : public web::HealthSource {
 public:
  HealthQueries(HealthWatch& health, LiveState& live, storage::Database& database)
      : health_(health), live_(live), database_(database) {}

  std::vector<Event> incidents(const std::string& fabric) override {
    return health_.incidents(fabric);
  }
  std::vector<Event> events(const EventSearch& search) override;
  std::vector<SuspectCable> cables(const FabricView& view, TimeRange during) override;
  Impact impact(const FabricView& view, std::span<const PortIndex> ports, Time at) override;

 private:
  HealthWatch& health_;
  LiveState& live_;
  storage::Database& database_;
};

}  // namespace weft::daemon
