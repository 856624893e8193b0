#include "storage/batch_writer.h"

#include <algorithm>
#include <set>

#include "storage/adapter_store.h"
#include "storage/counter_store.h"
#include "storage/fabric_store.h"
#include "storage/gpu_store.h"
#include "storage/partitions.h"
#include "storage/report_store.h"
#include "storage/summary_store.h"
#include "storage/usage_store.h"

namespace weft::storage {
namespace {

void add_partitions(Connection& sql, const Batch& batch) {
  std::set<std::pair<StorageTier, Time>> needed;
  const auto need = [&](StorageTier tier, Time time) {
    needed.emplace(tier, std::chrono::floor<std::chrono::hours>(time));
  };
  for (const Record& record : batch.records) {
    if (const auto* sweep = std::get_if<Sweep>(&record)) need(StorageTier::kRaw, sweep->started);
    if (const auto* report = std::get_if<NodeReport>(&record)) {
      need(StorageTier::kReports, report->period.to);
    }
    if (const auto* usage = std::get_if<UsageReport>(&record)) {
      need(StorageTier::kReports, usage->period.to);
    }
  }
  for (const auto& [tier, time] : needed) add_partitions(sql, tier, time);
}

/// False if the number was taken already.
bool claim_number(Connection& sql, const Batch& batch) {
  const Rows claimed = sql.query(
      "INSERT INTO senders VALUES ($1, int8multirange(int8range($2, $2, '[]')))"
      " ON CONFLICT (id) DO UPDATE"
      "  SET committed = senders.committed + excluded.committed, last_seen = now()"
      "  WHERE NOT senders.committed @> excluded.committed"
      " RETURNING true",
      {batch.sender, batch.sequence});
  return !claimed.empty();
}

struct RecordWriter {
  Connection& sql;

  void operator()(const TopologyRecord& record) const { store_topology(sql, record); }
  void operator()(const RoutesRecord& record) const { store_routes(sql, record); }
  void operator()(const Sweep& sweep) const { store_sweep(sql, sweep); }
  void operator()(const GpuReport& report) const { store_gpu_report(sql, report); }
  void operator()(const JobEvent& event) const { update_job(sql, event); }
  void operator()(const NodeReport& report) const { store_report(sql, report); }
  void operator()(const JobRoster& roster) const { close_missing_jobs(sql, roster); }
  void operator()(const UsageReport& report) const { store_usage(sql, report); }
  void operator()(const HostAdapters& record) const { store_adapters(sql, record); }
};

std::string_view job_id(const Record* record) {
  if (const auto* event = std::get_if<JobEvent>(record)) return event->key.id;
  if (const auto* gpus = std::get_if<GpuReport>(record)) return gpus->job.id;
  if (const auto* report = std::get_if<NodeReport>(record)) return report->job.id;
  if (const auto* usage = std::get_if<UsageReport>(record)) return usage->job.id;
  return {};
}

}  // namespace

bool BatchWriter::commit(const Batch& batch) {
  // Two batches that lock their jobs in the same order cannot deadlock.
  std::vector<const Record*> records;
  records.reserve(batch.records.size());
  for (const Record& record : batch.records) records.push_back(&record);
  std::ranges::stable_sort(records, {}, job_id);

  const auto write = [&](Connection& sql) {
    if (!claim_number(sql, batch)) return false;
    for (const Record* record : records) std::visit(RecordWriter{sql}, *record);
    note_news(sql, batch);
    return true;
  };
  try {
    return database_.transact(write);
  } catch (const CheckViolation&) {
    // Partitions are made ahead only for the present.
    database_.transact([&](Connection& sql) { add_partitions(sql, batch); });
    return database_.transact(write);
  }
}

}  // namespace weft::storage
