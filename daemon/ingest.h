#pragma once

#include <functional>

#include "daemon/collector_terms.h"
#include "daemon/committer.h"
#include "daemon/diagnosis_watch.h"
#include "daemon/health_watch.h"
#include "web/sources.h"

namespace weft::daemon {

/// Puts each batch on the live view while it is being committed, so the view goes on working while
/// the database is down. The sender is then told to try again.
class Ingest : public web::BatchSink {
 public:
  /// `on_fabric_change` is called, on any thread, when a fabric's live view may have changed.
  Ingest(LiveState& live, HealthWatch& health, DiagnosisWatch& diagnosis, CollectorTerms& terms,
         storage::Database& database, std::function<void()> on_fabric_change)
      : live_(live),
        health_(health),
        diagnosis_(diagnosis),
        terms_(terms),
        committer_(database),
        on_fabric_change_(std::move(on_fabric_change)) {}

  std::size_t ingest(std::string_view bytes) override;
  std::optional<std::string> outage() override { return committer_.outage(); }

 private:
  void show(const std::shared_ptr<const Batch>& batch);

  LiveState& live_;
  HealthWatch& health_;
  DiagnosisWatch& diagnosis_;
  CollectorTerms& terms_;
  Committer committer_;
  std::function<void()> on_fabric_change_;
};

}  // namespace weft::daemon
