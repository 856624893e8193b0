#include "storage/batch_writer.h"

#include <algorithm>

#include "storage/adapter_store.h"
#include "storage/counter_store.h"
#include "storage/fabric_store.h"
#include "storage/report_store.h"
#include "storage/summary_store.h"
#include "storage/usage_store.h"

namespace weft::storage {
namespace {

std::set<std::chrono::sys_days> days_touched(const Batch& batch) {
  std::set<std::chrono::sys_days> days;
  const auto touch = [&](Time time) { days.insert(std::chrono::floor<std::chrono::days>(time)); };
  for (const Record& record : batch.records) {
    if (const auto* report = std::get_if<NodeReport>(&record)) touch(report->period.to);
    if (const auto* sweep = std::get_if<Sweep>(&record)) {
      touch(sweep->started);
      for (const PortSample& sample : sweep->samples) touch(sample.at);
    }
  }
  return days;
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
  void operator()(const JobEvent& event) const { update_job(sql, event); }
  void operator()(const NodeReport& report) const { store_report(sql, report); }
  void operator()(const JobRoster& roster) const { close_missing_jobs(sql, roster); }
  void operator()(const UsageReport& report) const { store_usage(sql, report); }
  void operator()(const HostAdapters& record) const { store_adapters(sql, record); }
};

std::string_view job_id(const Record* record) {
  if (const auto* event = std::get_if<JobEvent>(record)) return event->key.id;
  if (const auto* report = std::get_if<NodeReport>(record)) return report->job.id;
  if (const auto* usage = std::get_if<UsageReport>(record)) return usage->job.id;
  return {};
}

}  // namespace

bool BatchWriter::commit(const Batch& batch) {
  add_partitions(batch);
  // Two batches that lock their jobs in the same order cannot deadlock.
  std::vector<const Record*> records;
  records.reserve(batch.records.size());
  for (const Record& record : batch.records) records.push_back(&record);
  std::ranges::stable_sort(records, {}, job_id);

  return database_.transact([&](Connection& sql) {
    if (!claim_number(sql, batch)) return false;
    for (const Record* record : records) std::visit(RecordWriter{sql}, *record);
    note_news(sql, batch);
    return true;
  });
}

/// In a transaction of its own, because a new partition locks its whole table.
void BatchWriter::add_partitions(const Batch& batch) {
  for (const auto day : days_touched(batch)) {
    const std::lock_guard lock{mutex_};
    if (partitioned_.contains(day)) continue;
    database_.transact([&](Connection& sql) {
      sql.query("SELECT add_partitions(($1::timestamptz AT TIME ZONE 'UTC')::date)", {Time{day}});
    });
    partitioned_.insert(day);
  }
}

}  // namespace weft::storage
