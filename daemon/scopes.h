#pragma once

#include <memory>
#include <string>

#include "daemon/past_structures.h"
#include "storage/sharding.h"
#include "web/history_routes.h"

namespace weft::daemon {

/// A fabric's layouts at the ends of a range and now, each looked up when first needed. It lives
/// within one transaction.
class Layouts {
 public:
  Layouts(storage::Connection& sql, PastStructures& past, FabricView present,
          std::shared_ptr<const Naming> naming, TimeRange range);

  const FabricView& present() const { return present_; }

  /// The first for which `fits` is true: that of the range's end, of its start, or the present one.
  /// Null if there is none.
  template <typename Fits>
  const FabricLayout* find(Fits fits) {
    for (Moment& moment : moments_) {
      if (const FabricLayout* layout = load(moment); layout != nullptr && fits(*layout))
        return layout;
    }
    return nullptr;
  }

 private:
  struct Moment {
    Time at;
    std::optional<std::shared_ptr<const FabricLayout>> layout;
  };

  const FabricLayout* load(Moment& moment);

  storage::Connection& sql_;
  PastStructures& past_;
  FabricView present_;
  std::shared_ptr<const Naming> naming_;
  std::array<Moment, 3> moments_;
};

struct Selection {
  storage::PortFilter filter;
  std::size_t ports = 0;  ///< How many should have readings.
};

/// Throws HttpError 404 if the scope has no ports. It is not a job: see without_job().
Selection select(storage::Connection& sql, Layouts& layouts, const web::Scope& scope);

/// The query with a job's hosts in place of the job, and cut to the time that it ran.
web::HistoryQuery without_job(storage::Connection& sql, web::HistoryQuery query);

}  // namespace weft::daemon
