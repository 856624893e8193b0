#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <thread>

#include "cli/api.h"
#include "cli/import_files.h"
#include "cli/importer.h"
#include "cli/terminal.h"
#include "collectors/scheduler/job_news.h"
#include "collectors/scheduler/reconciler.h"
#include "formats/format_error.h"
#include "formats/text_file.h"
#include "runtime/failure.h"
#include "wire/codec.h"
#include "wire/spool.h"

namespace weft::cli {
namespace {

formats::JobListing read_one(const std::string& path) try {
  const std::string saved = read_input(path);
  formats::JobListing listing = formats::read_jobs(saved);
  const bool has_times =
      std::ranges::any_of(listing.jobs, [](const auto& job) { return job.start.has_value(); });
  if (!has_times && !listing.warnings.empty()) {
    throw Failure(fmt::format("{}: {}", input_name(path), listing.warnings[0]),
                  "no job that has started can be read from the file");
  }
  if (const auto warning = formats::encoding_warning(saved))
    warn(input_name(path) + ": " + *warning);
  return listing;
} catch (const formats::FormatError& error) {
  throw std::runtime_error(input_name(path) + ": " + error.what());
}

formats::JobListing read_all(const Call& call, const std::vector<std::string>& paths) {
  formats::JobListing all;
  for (const std::string& path : paths) {
    formats::JobListing one = read_one(path);
    for (formats::ListedJob& job : one.jobs) {
      if (job.cluster.empty()) job.cluster = call.text("--cluster");
      all.jobs.push_back(std::move(job));
    }
    for (const std::string& warning : one.warnings) {
      all.warnings.push_back(fmt::format("{}: {}; it is left out", input_name(path), warning));
    }
  }
  return all;
}

void keep_only(const std::string& id, std::vector<JobEvent>& events) {
  std::erase_if(events, [&](const JobEvent& event) {
    return event.key.id != id && std::ranges::count(event.aliases, id) == 0;
  });
  if (!events.empty()) return;
  throw Failure(fmt::format("the files list no job '{}' that has started", id),
                "leave --job out to import them all");
}

/// A long import should outlast a moment in which the database is busy.
void send_patiently(Api& api, const std::string& batch) {
  constexpr int kMostTries = 10;
  for (int tries = 1;; ++tries) {
    try {
      return api.ingest(batch);
    } catch (const Refusal& refusal) {
      if (refusal.status() != 503 || tries == kMostTries) throw;
    }
    std::this_thread::sleep_for(std::chrono::seconds{1});
  }
}

void send(const Call& call, const std::vector<JobEvent>& events) {
  Api api{call.server};
  Batch batch{wire::new_sender_id(), 0};
  scheduler::send_in_batches(events, [&](std::vector<Record> records) {
    ++batch.sequence;
    batch.records = std::move(records);
    send_patiently(api, wire::encode(batch));
  });
}

Json count_states(const std::vector<JobEvent>& events) {
  std::map<std::string, std::size_t> counts;
  for (const JobEvent& event : events) ++counts[event.state.empty() ? "running" : event.state];
  Json states = Json::object({});
  for (const auto& [state, count] : counts) states = states.with({{state, count}});
  return states;
}

void print_summary(const Json& summary) {
  const std::string jobs = counted(summary["jobs"].integer(), "job");
  print_line(summary["stored"].flag() ? fmt::format("Imported {}:", jobs)
                                      : fmt::format("Read {}, and stored nothing:", jobs));
  std::vector<std::string> states;
  for (const auto& [state, count] : summary["states"].fields()) {
    states.push_back(counted(count.integer(), state, state));
  }
  Table table;
  table.add({"States", states.empty() ? "none" : listed(states, states.size())});
  if (const auto count = summary["from_steps"].integer(); count > 0) {
    table.add({"From steps", counted(count, "job") + " with no record but those of steps"});
  }
  if (const auto count = summary["never_started"].integer(); count > 0) {
    table.add({"Left out", counted(count, "job") + " that had not started"});
  }
  table.print("  ");
}

void import_jobs(const Call& call, const std::vector<std::string>& paths) {
  constexpr std::size_t kMostWarnings = 20;
  const formats::JobListing listing = read_all(call, paths);
  scheduler::JobNews news = scheduler::news_in(listing.jobs);
  if (call.has("--job")) keep_only(call.text("--job"), news.events);
  if (!call.has("--dry-run")) send(call, news.events);

  const auto& warnings = listing.warnings;
  for (std::size_t i = 0; i < std::min(warnings.size(), kMostWarnings); ++i) warn(warnings[i]);
  if (warnings.size() > kMostWarnings) {
    warn(counted(warnings.size() - kMostWarnings, "more record") + " left out; --json lists all");
  }
  const Json summary = Json::object({{"stored", !call.has("--dry-run")},
                                     {"jobs", news.events.size()},
                                     {"states", count_states(news.events)},
                                     {"never_started", news.never_started},
                                     {"steps", news.steps},
                                     {"from_steps", news.from_steps},
                                     {"warnings", warnings}});
  call.json ? print_json(summary) : print_summary(summary);
}

}  // namespace

Importer jobs_importer() {
  return {[](const std::string&, std::string_view head) {
            return formats::holds_jobs(head) && !formats::holds_topology(head);
          },
          import_jobs};
}

}  // namespace weft::cli
