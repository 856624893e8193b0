#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>

#include "web/metrics.h"
#include "web/metrics/readout.h"

namespace weft::web {
namespace {

/// Under the names that every Prometheus client library uses.
void write_process(Time started, SeriesSink& out) {
  const auto plain = out.labels({});
  out.gauges("process_start_time_seconds", "When weftd started.");
  out.add(plain, unix_seconds(started));
  if (rusage usage{}; ::getrusage(RUSAGE_SELF, &usage) == 0) {
    const auto seconds = [](timeval time) {
      return double(time.tv_sec) + double(time.tv_usec) / 1e6;
    };
    out.counters("process_cpu_seconds_total", "Its processor time, without PostgreSQL's.");
    out.add(plain, seconds(usage.ru_utime) + seconds(usage.ru_stime));
  }
  std::int64_t mapped = 0;
  std::int64_t resident = 0;
  if (std::ifstream{"/proc/self/statm"} >> mapped >> resident) {
    out.gauges("process_resident_memory_bytes", "Its resident memory.");
    out.add(plain, resident * ::sysconf(_SC_PAGESIZE));
  }
  std::error_code error;
  if (const std::filesystem::directory_iterator open{"/proc/self/fd", error}; !error) {
    out.gauges("process_open_fds", "Its open files and connections.");
    out.add(plain, std::distance(open, {}));
  }
}

void write_server(const SelfHealth& self, SeriesSink& out) {
  const auto plain = out.labels({});
  out.gauges("weft_build_info", "The running release.");
  out.add(out.labels({{"version", WEFT_VERSION}}), 1);
  out.gauges("weft_database_up", "Whether the latest transaction reached the database.");
  out.add(plain, !self.database_error);
  out.gauges("weft_problems", "What weft doctor says is wrong with Weft itself.");
  for (const Severity severity : {Severity::kInfo, Severity::kWarning, Severity::kCritical}) {
    out.add(out.labels({{"severity", to_string(severity)}}),
            std::ranges::count(self.problems, severity, &Problem::severity));
  }
  out.counters("weft_ingest_batches_total", "Batches that senders posted.");
  out.add(out.labels({{"outcome", "committed"}}), self.ingest.committed);
  out.add(out.labels({{"outcome", "damaged"}}), self.ingest.damaged);
  out.add(out.labels({{"outcome", "deferred"}}), self.ingest.deferred);
  out.add(out.labels({{"outcome", "failed"}}), self.ingest.failed);
  out.counters("weft_ingest_bytes_total", "The size of those that were committed.");
  out.add(plain, self.ingest.bytes);
}

/// By program, since there is a weft-node on every host.
void write_senders(std::span<const KnownSender> senders, SeriesSink& out) {
  const auto write = [&](const char* name, const char* help, double (*of)(const KnownSender&)) {
    std::map<std::string_view, double> sums;
    for (const KnownSender& sender : senders) sums[sender.status.program] += of(sender);
    out.gauges(name, help);
    for (const auto& [program, sum] : sums) out.add(out.labels({{"program", program}}), sum);
  };
  write("weft_senders", "Senders that are known.", [](const KnownSender&) { return 1.0; });
  write("weft_senders_silent", "Those that have stopped reporting.",
        [](const KnownSender& sender) { return double(sender.silent); });
  write("weft_senders_waiting_bytes", "What their spools hold.",
        [](const KnownSender& sender) { return double(sender.status.waiting_bytes); });
  write("weft_senders_dropped_batches", "What they have lost to full spools since they started.",
        [](const KnownSender& sender) { return double(sender.status.dropped); });
}

void write_alerting(const Readout& readout, SeriesSink& out) {
  out.gauges("weft_alerts", "Alerts of Weft's own rules, silenced or not.");
  for (const RuleStatus& status : readout.rules) {
    out.add(out.labels({{"rule", status.rule.name}, {"state", "pending"}}), status.pending);
    out.add(out.labels({{"rule", status.rule.name}, {"state", "firing"}}), status.firing);
    out.add(out.labels({{"rule", status.rule.name}, {"state", "omitted"}}), status.omitted);
  }
  std::vector<std::pair<SeriesSink::LabelSet, const DeliveryStatus*>> outlets;
  outlets.reserve(readout.receivers.size() + 1);
  for (const ReceiverStatus& receiver : readout.receivers)
    outlets.emplace_back(out.labels({{"outlet", receiver.name}}), &receiver.delivery);
  if (readout.remote_write)
    outlets.emplace_back(out.labels({{"outlet", "remote_write"}}), &*readout.remote_write);

  out.gauges("weft_outlet_up", "Whether the latest request to a receiver or store succeeded.");
  for (const auto& [labels, status] : outlets) out.add(labels, status->error.empty());
  out.counters("weft_outlet_failures_total", "Requests that failed.");
  for (const auto& [labels, status] : outlets) out.add(labels, status->failures);
  out.counters("weft_outlet_delivered_total", "Notices of alerts, or samples, that it took.");
  for (const auto& [labels, status] : outlets) out.add(labels, status->delivered);
  out.counters("weft_outlet_dropped_total", "Those that it refused, or that were given up.");
  for (const auto& [labels, status] : outlets) out.add(labels, status->dropped);
  out.gauges("weft_outlet_waiting", "Those that have yet to be delivered.");
  for (const auto& [labels, status] : outlets) out.add(labels, status->waiting);
}

}  // namespace

void write_self_metrics(const Readout& readout, SeriesSink& out) {
  write_process(readout.self.started, out);
  write_server(readout.self, out);
  write_senders(readout.self.senders, out);
  write_alerting(readout, out);
  if (readout.requests != nullptr) readout.requests->write(out);
}

}  // namespace weft::web
