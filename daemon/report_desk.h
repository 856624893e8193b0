#pragma once

#include "daemon/diagnosis_watch.h"
#include "daemon/live_state.h"
#include "daemon/past_structures.h"
#include "storage/database.h"
#include "web/history_routes.h"
#include "web/report_routes.h"

namespace weft::daemon {

/// Gathers what is on record about a job, and has the analysis write its report.
class ReportDesk : public web::ReportSource {
 public:
  ReportDesk(const LiveState& live, PastStructures& past, DiagnosisWatch& diagnosis,
             web::HistorySource& history, storage::Database& database)
      : live_(live), past_(past), diagnosis_(diagnosis), history_(history), database_(database) {}

  JobReport report(const JobSelector& selector, JobVeil* veil) override;
  Comparison compare(const JobReport& a, const JobReport& b) override;

 private:
  const LiveState& live_;
  PastStructures& past_;
  DiagnosisWatch& diagnosis_;
  web::HistorySource& history_;
  storage::Database& database_;
};

}  // namespace weft::daemon
