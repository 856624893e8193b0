#include "storage/batch_writer.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "storage/adapter_store.h"
#include "storage/counter_store.h"
#include "storage/fabric_store.h"
#include "storage/gpu_store.h"
#include "storage/partitions.h"
#include "storage/report_store.h"
#include "storage/row_set.h"
#include "storage/summary_store.h"
#include "storage/usage_store.h"

namespace weft::storage {
namespace {

std::vector<const Record*> records_of(std::span<const Batch* const> batches) {
  std::vector<const Record*> records;
  for (const Batch* batch : batches) {
    for (const Record& record : batch->records) records.push_back(&record);
  }
  return records;
}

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
  const Rows claimed = sql.prepared(
      "INSERT INTO senders VALUES ($1, int8multirange(int8range($2, $2, '[]')))"
      " ON CONFLICT (id) DO UPDATE"
      "  SET committed = senders.committed + excluded.committed, last_seen = now()"
      "  WHERE NOT senders.committed @> excluded.committed"
      " RETURNING true",
      {batch.sender, batch.sequence});
  return !claimed.empty();
}

/// Sweeps and hosts' reports wait, so that all those of a fabric or a job are written together.
class RecordWriter {
 public:
  explicit RecordWriter(Connection& sql) : sql_(sql) {}

  void operator()(const TopologyRecord& record) { store_topology(sql_, record); }
  void operator()(const RoutesRecord& record) { store_routes(sql_, record); }
  void operator()(const Sweep& sweep) { sweeps_[sweep.fabric].push_back(&sweep); }
  void operator()(const JobRoster& roster) { close_missing_jobs(sql_, roster); }
  void operator()(const HostAdapters& record) { store_adapters(sql_, record); }
  void operator()(const GpuReport& report) { store_gpu_report(sql_, report); }
  void operator()(const NodeReport& report) { mpi_.push_back(&report); }
  void operator()(const UsageReport& report) { usage_.push_back(&report); }
  void operator()(const JobEvent& event) {
    flush();
    update_job(sql_, event);
  }

  /// Must come between the records of different jobs, and last.
  void flush() {
    for (const auto& [fabric, sweeps] : std::exchange(sweeps_, {})) store_sweeps(sql_, sweeps);
    store_reports(sql_, std::exchange(mpi_, {}));
    store_reports(sql_, std::exchange(usage_, {}));
  }

 private:
  Connection& sql_;
  std::map<std::string_view, std::vector<const Sweep*>> sweeps_;
  std::vector<const NodeReport*> mpi_;
  std::vector<const UsageReport*> usage_;
};

std::string_view job_id(const Record* record) {
  if (const auto* event = std::get_if<JobEvent>(record)) return event->key.id;
  if (const auto* gpus = std::get_if<GpuReport>(record)) return gpus->job.id;
  if (const auto* report = std::get_if<NodeReport>(record)) return report->job.id;
  if (const auto* usage = std::get_if<UsageReport>(record)) return usage->job.id;
  return {};
}

template <typename Report>
bool holds(const Record* record) {
  return std::holds_alternative<Report>(*record);
}

/// Stores the reports that tell nothing new about their jobs, and takes them off the list.
template <typename Report>
void take_continuing(Connection& sql, std::vector<const Record*>& records) {
  std::vector<const Report*> reports;
  for (const Record* record : records) {
    if (holds<Report>(record)) reports.push_back(&std::get<Report>(*record));
  }
  std::vector<const Report*> left = store_continuing(sql, reports);
  std::ranges::sort(left);
  std::erase_if(records, [&](const Record* record) {
    return holds<Report>(record) && !std::ranges::binary_search(left, &std::get<Report>(*record));
  });
}

void store_records(Connection& sql, std::span<const Batch* const> batches) {
  std::vector<const Record*> records = records_of(batches);
  if (std::ranges::any_of(records, holds<NodeReport>) ||
      std::ranges::any_of(records, holds<UsageReport>)) {
    plan_for_lookups(sql);
    take_continuing<NodeReport>(sql, records);
    take_continuing<UsageReport>(sql, records);
  }
  // Two batches that lock their jobs in the same order cannot deadlock.
  std::ranges::stable_sort(records, {}, job_id);
  RecordWriter writer{sql};
  for (std::string_view job; const Record* record : records) {
    if (std::exchange(job, job_id(record)) != job_id(record)) writer.flush();
    std::visit(writer, *record);
  }
  writer.flush();
  // The continuing reports need no note: a running job's summary is made again in any case.
  note_news(sql, records);
}

}  // namespace

bool BatchWriter::commit(std::span<const Batch> batches) {
  const auto write = [&](Connection& sql) {
    std::vector<const Batch*> unseen;
    for (const Batch& batch : batches) {
      if (claim_number(sql, batch)) unseen.push_back(&batch);
    }
    store_records(sql, unseen);
    return !unseen.empty();
  };
  try {
    return database_.transact(write);
  } catch (const CheckViolation&) {
    // Partitions are made ahead only for the present.
    database_.transact([&](Connection& sql) {
      for (const Batch& batch : batches) add_partitions(sql, batch);
    });
    return database_.transact(write);
  }
}

}  // namespace weft::storage
