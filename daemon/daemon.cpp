#include "daemon/daemon.h"

#include <sys/resource.h>

#include "daemon/access_settings.h"
#include "daemon/archivist.h"
#include "daemon/change_log.h"
#include "daemon/diagnosis_queries.h"
#include "daemon/disk_queries.h"
#include "daemon/gpu_queries.h"
#include "daemon/health_queries.h"
#include "daemon/history_queries.h"
#include "daemon/ingest.h"
#include "daemon/job_finder.h"
#include "daemon/job_queries.h"
#include "daemon/labels.h"
#include "daemon/maintenance.h"
#include "daemon/mpi_queries.h"
#include "daemon/node_news.h"
#include "daemon/outlets/outlets.h"
#include "daemon/owner_queries.h"
#include "daemon/private_postgres.h"
#include "daemon/reception.h"
#include "daemon/replay.h"
#include "daemon/report_desk.h"
#include "daemon/retention_settings.h"
#include "daemon/settings.h"
#include "daemon/standby_history.h"
#include "daemon/summarizer.h"
#include "daemon/triage_desk.h"
#include "daemon/usage_queries.h"
#include "runtime/clock.h"
#include "runtime/failure.h"
#include "runtime/files.h"
#include "runtime/log.h"
#include "runtime/watchdog.h"
#include "storage/adapter_store.h"
#include "storage/address.h"
#include "storage/label_store.h"
#include "storage/migrations.h"
#include "web/api.h"
#include "web/server.h"
#include "wire/codec.h"

namespace weft::daemon {
namespace {

/// Every compute node keeps a connection, and the usual soft limit is 1,024.
void raise_descriptor_limit() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

void prepare(storage::Database& database) try {
  database.transact(storage::migrate);
} catch (const Unavailable& cause) {
  throw Failure(cause.what(), "check --database, or leave it out and weftd runs its own");
} catch (const storage::SqlError& cause) {
  throw Failure(std::string{"cannot set up the database: "} + cause.what(),
                "let the user in --database own the database");
}

}  // namespace

void serve(Reloader& reloader) {
  const Settings& settings = reloader.at_start();
  const StopSignal stop;
  Naming naming = naming_from(settings);
  const analysis::HealthPolicy policy = policy_from(settings);
  Latest<Retention> retention{retention_from(settings)};
  raise_descriptor_limit();
  web::Server server{listen_address_from(settings), server_options_from(settings)};
  const std::filesystem::path state = state_directory_from(settings);
  const FileDescriptor claim = claim_state_directory(state, "weftd");
  web::Access access{state, sign_in_from(settings)};

  std::optional<PrivatePostgres> postgres;
  const auto external = settings.text("database");
  storage::Database database{external ? storage::with_failover(*external, storage::Wanted::kPrimary)
                                      : postgres.emplace(state, stop).url()};
  prepare(database);
  naming.labels = database.transact(storage::load_labels);
  naming.homes = database.transact(storage::load_homes);
  LiveState live{std::move(naming)};
  restore(database, live, now());
  HealthWatch health{policy, live, database};
  DiagnosisWatch diagnosis{adaptive_fabrics_from(settings), live, health, database};

  const auto wake_streams = [&server] { server.wake_streams(); };
  DiagnosisQueries congestion{diagnosis, database};
  DiagnosedFabrics fabrics{live, database, congestion};
  JobQueries jobs{database};
  HealthQueries faults{health, live, database};
  Labels labels{live, database, wake_streams};
  TriageDesk triage{policy.errors_per_hour, health, database};
  CollectorTerms terms{state / "standby-terms", now};
  Ingest ingest{live, health, diagnosis, terms, database, wake_streams};
  OwnerQueries owners{database};
  web::Api api{{fabrics, jobs, faults, labels, ingest, triage}, access, owners};
  UsageQueries usage{database};
  api.add(web::usage_routes(usage));
  const std::jthread node_news = follow_node_news(database, labels);
  api.add(web::congestion_routes(fabrics, congestion));
  MpiQueries mpi{database};
  api.add(web::mpi_routes(mpi));
  JobFinder finder{live, database};
  api.add(web::job_search_routes(finder));
  api.add(web::change_routes(fabrics, change_log(database)));
  Reception reception{ingest, postgres.has_value()};
  api.add(web::self_routes(reception));
  api.add(web::lease_routes(terms));
  HistoryQueries history{fabrics, live, database};
  std::optional<StandbyHistory> standby;
  if (const auto url = settings.text("history_database")) {
    standby.emplace(*url, database, history, fabrics, live);
  }
  api.add(standby ? web::history_routes(*standby) : web::history_routes(history));
  const Summarizer summarizer{live, history, database};
  ReportDesk reports{live, fabrics.past_structures(), diagnosis, history, database};
  api.add(web::report_routes(reports));
  DiskQueries disk{fabrics, retention, database};
  api.add(web::storage_routes(disk));
  GpuQueries gpus{database};
  api.add(web::gpu_routes(gpus));
  Outlets outlets{settings, {live, health, diagnosis, triage, reception, api.metrics(), database}};
  api.add(outlets.routes());
  const std::jthread archivist = start_archivist(database, retention);
  const std::jthread maintenance = start_maintenance(database, health);

  reloader.add([&](const Settings& fresh) {
    const analysis::HealthPolicy changed = policy_from(fresh);
    labels.set_rules(naming_from(fresh));
    health.set_times(changed.quiet_time, changed.forget_after);
    triage.configure(changed.errors_per_hour);
    retention.set(retention_from(fresh));
    outlets.reload(fresh);
    access.reconfigure(sign_in_from(fresh));
    server.reload_certificate();
  });

  log::info("listening on {}; the tokens are in {}", server.url(), state.string());
  server.start(api, wire::kLargestPackedBatch);
  for (Watchdog watchdog; !stop.wait_for(std::chrono::milliseconds{200}); watchdog.feed()) {
    live.naming();  // It takes the lock that all ingest needs, so a deadlock starves the watchdog.
    reloader.poll();
  }
  server.stop();
  log::info("stopping");
}

}  // namespace weft::daemon
