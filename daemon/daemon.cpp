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
#include "storage/cancellation.h"
#include "storage/label_store.h"
#include "storage/migrations.h"
#include "web/api.h"
#include "web/server.h"
#include "wire/codec.h"

namespace weft::daemon {
namespace {

constexpr std::chrono::seconds kPatienceWhenStopping{3};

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

Naming with_stored_names(Naming naming, storage::Database& database) {
  naming.labels = database.transact(storage::load_labels);
  naming.homes = database.transact(storage::load_homes);
  return naming;
}

/// Everything between the database and the server. Each part uses only those above it.
struct Services {
  Services(const Settings& settings, LiveState& state, storage::Database& store, web::Access& doors,
           std::function<void()> wake)
      : at_start(settings),
        live(state),
        database(store),
        access(doors),
        wake_streams(std::move(wake)) {
    if (const auto url = settings.text("history_database"))
      standby.emplace(*url, database, history, fabrics, live);
    for (const web::RouteList& routes :
         std::array{web::usage_routes(usage), web::congestion_routes(fabrics, congestion),
                    web::mpi_routes(mpi), web::job_search_routes(finder),
                    web::change_routes(fabrics, change_log(database)), web::self_routes(reception),
                    web::lease_routes(terms),
                    standby ? web::history_routes(*standby) : web::history_routes(history),
                    web::report_routes(reports), web::storage_routes(disk), web::gpu_routes(gpus),
                    outlets.routes()}) {
      api.add(routes);
    }
  }

  void reload(const Settings& fresh) {
    const analysis::HealthPolicy changed = policy_from(fresh);
    labels.set_rules(naming_from(fresh));
    health.set_times(changed.quiet_time, changed.forget_after);
    triage.configure(changed.errors_per_hour);
    retention.set(retention_from(fresh));
    outlets.reload(fresh);
    access.reconfigure(sign_in_from(fresh));
  }

  const Settings& at_start;
  LiveState& live;
  storage::Database& database;
  web::Access& access;
  std::function<void()> wake_streams;

  analysis::HealthPolicy policy = policy_from(at_start);
  Latest<Retention> retention{retention_from(at_start)};
  HealthWatch health{policy, live, database};
  DiagnosisWatch diagnosis{adaptive_fabrics_from(at_start), live, health, database};
  CollectorTerms terms{state_directory_from(at_start) / "standby-terms", now};
  Ingest ingest{live, health, diagnosis, terms, database, wake_streams};
  Reception reception{ingest, !at_start.text("database")};

  DiagnosisQueries congestion{diagnosis, database};
  DiagnosedFabrics fabrics{live, database, congestion};
  JobQueries jobs{database};
  HealthQueries faults{health, live, database};
  Labels labels{live, database, wake_streams};
  TriageDesk triage{policy.errors_per_hour, health, database};
  OwnerQueries owners{database};
  UsageQueries usage{database};
  MpiQueries mpi{database};
  GpuQueries gpus{database};
  JobFinder finder{live, database};
  HistoryQueries history{fabrics, live, database};
  std::optional<StandbyHistory> standby;
  ReportDesk reports{live, fabrics.past_structures(), diagnosis, history, database};
  DiskQueries disk{fabrics, retention, database};
  web::Api api{{fabrics, jobs, faults, labels, ingest, triage}, access, owners};

  Outlets outlets{at_start, {live, health, diagnosis, triage, reception, api.metrics(), database}};
  Summarizer summarizer{live, history, database};
  std::jthread node_news = follow_node_news(database, labels);
  std::jthread archivist = start_archivist(database, retention);
  std::jthread maintenance = start_maintenance(database, health);
};

}  // namespace

void serve(Reloader& reloader) {
  const Settings& settings = reloader.at_start();
  const StopSignal stop;
  Naming naming = naming_from(settings);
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
  LiveState live{with_stored_names(std::move(naming), database)};
  restore(database, live, now());
  std::jthread canceller;  // It outlives the services, whose threads it hurries too.
  Services services{settings, live, database, access, [&server] { server.wake_streams(); }};
  reloader.add([&](const Settings& fresh) {
    server.reload_certificate();  // First, as it alone can still fail.
    services.reload(fresh);
  });

  log::info("listening on {}; the tokens are in {}", server.url(), state.string());
  server.start(services.api, wire::kLargestPackedBatch);
  for (Watchdog watchdog; !stop.wait_for(std::chrono::milliseconds{200}); watchdog.feed()) {
    live.naming();  // It takes the lock that all ingest needs, so a deadlock starves the watchdog.
    reloader.poll();
  }
  canceller = storage::cancel_slow_transactions(kPatienceWhenStopping);
  server.stop();
  log::info("stopping");
}

}  // namespace weft::daemon
