#pragma once

#include <map>
#include <mutex>
#include <thread>

#include "analysis/alerts/alert_book.h"
#include "daemon/outlets/alert_post.h"
#include "daemon/outlets/outlets.h"
#include "model/fabric_view.h"
#include "web/alert_routes.h"

namespace weft::daemon {

/// Judges the present by the rules, once a second and on a thread of its own, and takes up the
/// alerts that were firing when weftd last stopped.
class AlertWatch : public web::AlertSource {
 public:
  AlertWatch(const Settings& settings, Outlets::Parts parts);

  /// Takes the rules anew. The receivers stay.
  void configure(const Settings& settings);

  std::vector<AlertRecord> open() override;
  std::vector<AlertRecord> history(const AlertSearch& search) override;
  std::vector<web::RuleStatus> rules() override;
  std::vector<web::ReceiverStatus> receivers() override { return post_.receivers(); }
  std::shared_ptr<const Triage> triage() override;

 private:
  /// What was last judged of a fabric.
  struct Seen {
    std::optional<FabricView> view;
    Time census;
  };

  AlertWatch(const Settings& settings, Outlets::Parts parts,
             const std::vector<AlertRecord>& unsettled);

  void watch(const std::stop_token& stop);
  void examine(const FabricView& view);

  Outlets::Parts parts_;
  const Time started_;
  AlertPost post_;
  std::map<std::string, Seen> seen_;  ///< The watching thread's own.

  std::mutex mutex_;
  std::vector<AlertRule> rules_;
  Milliseconds forget_after_{};
  analysis::AlertBook book_;

  std::jthread watching_;
};

}  // namespace weft::daemon
