#pragma once

#include <memory>

#include "model/triage.h"
#include "web/routes.h"

namespace weft::web {

/// Any thread may use it. A change is stored before it returns, or throws Unavailable.
class TriageBook {
 public:
  virtual ~TriageBook() = default;

  /// Never waits for the database.
  virtual std::shared_ptr<const Triage> current() = 0;
  /// Every counter that is judged, with the threshold that weftd's settings give it.
  virtual Thresholds configured() = 0;

  /// In these two, nothing undoes what was set.
  virtual void acknowledge(const Event& event, const std::optional<Acknowledgement>& word) = 0;
  virtual void set_threshold(Counter counter, std::optional<std::uint64_t> per_hour) = 0;

  /// Returns its id.
  virtual std::int64_t add(const Silence& silence) = 0;
  /// False if no such silence is in force.
  virtual bool end_silence(std::int64_t id, Time now) = 0;
};

RouteList triage_routes(const Sources& sources);

}  // namespace weft::web
