#include "daemon/outlets/outlets.h"

#include "daemon/diagnosis_watch.h"
#include "daemon/outlets/alert_watch.h"
#include "daemon/outlets/remote_writer.h"
#include "runtime/clock.h"
#include "web/metrics/metric_routes.h"

namespace weft::daemon {

class Outlets::Inside : public web::MetricSource {
 public:
  Inside(const Settings& settings, Parts parts)
      : parts_(parts), choice_(metric_choice_from(settings)), alerts_(settings, parts) {
    const auto plan = remote_write_from(settings);
    if (!plan) return;
    writer_.emplace(*plan).start(
        [this, own = plan->own_names, exporter = plan->exporter_names](web::SeriesSink& out) {
          const web::Readout present = readout();
          const web::MetricChoice choice = usual_choice();
          if (own) web::write_metrics(present, choice, out);
          if (exporter) web::write_exporter_metrics(present, choice.ports, out);
        });
  }

  /// Its thread calls readout(), and so must end while all of this is whole.
  ~Inside() override {
    if (writer_) writer_->stop();
  }

  web::Readout readout() override {
    web::Readout present{.at = now(),
                         .self = parts_.desk.health(),
                         .rules = alerts_.rules(),
                         .receivers = alerts_.receivers(),
                         .requests = &parts_.requests};
    if (writer_) present.remote_write = writer_->status();
    const auto triage = alerts_.triage();
    for (const FabricView& view : parts_.live.views()) {
      web::FabricReadout fabric{view, parts_.diagnosis.congestion(view.name),
                                parts_.diagnosis.census(view.name)};
      for (const Event& incident : parts_.health.incidents(view.name)) {
        if (!triage->is_silenced(incident, present.at))
          ++fabric.incidents.at(std::size_t(incident.severity));
      }
      present.fabrics.push_back(std::move(fabric));
    }
    return present;
  }

  web::MetricChoice usual_choice() override {
    const std::lock_guard lock{mutex_};
    return choice_;
  }

  void choose(web::MetricChoice choice) {
    const std::lock_guard lock{mutex_};
    choice_ = choice;
  }

  AlertWatch& alerts() { return alerts_; }

 private:
  Parts parts_;
  std::mutex mutex_;
  web::MetricChoice choice_;
  AlertWatch alerts_;
  std::optional<RemoteWriter> writer_;
};

Outlets::Outlets(const Settings& settings, Parts parts)
    : inside_(std::make_unique<Inside>(settings, parts)) {}

Outlets::~Outlets() = default;

web::RouteList Outlets::routes() {
  web::RouteList routes = web::metric_routes(*inside_);
  std::ranges::move(web::alert_routes(inside_->alerts()), std::back_inserter(routes));
  return routes;
}

void Outlets::reload(const Settings& settings) {
  inside_->choose(metric_choice_from(settings));
  inside_->alerts().configure(settings);
}

}  // namespace weft::daemon
