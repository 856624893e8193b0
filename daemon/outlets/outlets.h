#pragma once

#include <memory>

#include "runtime/settings.h"
#include "web/routes.h"

namespace weft::storage {
class Database;
}

namespace weft::web {
class FrontDesk;
class Metrics;
class TriageBook;
}  // namespace weft::web

namespace weft::daemon {

class DiagnosisWatch;
class HealthWatch;
class LiveState;

/// All that weftd tells other monitoring systems: /metrics, remote write and alerts.
class Outlets {
 public:
  /// They must outlive it.
  struct Parts {
    LiveState& live;
    HealthWatch& health;
    DiagnosisWatch& diagnosis;
    web::TriageBook& triage;
    web::FrontDesk& desk;
    const web::Metrics& requests;
    storage::Database& database;
  };

  Outlets(const Settings& settings, Parts parts);
  ~Outlets();

  web::RouteList routes();
  void reload(const Settings& settings);

 private:
  class Inside;
  std::unique_ptr<Inside> inside_;
};

}  // namespace weft::daemon
