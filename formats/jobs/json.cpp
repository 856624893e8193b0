#include <fmt/core.h>

#include <algorithm>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/stream_parser.hpp>

#include "formats/format_error.h"
#include "formats/jobs/fields.h"
#include "formats/jobs/forms.h"
#include "formats/scanner.h"
#include "formats/text_file.h"

// The JSON of Slurm's controller (squeue), of its accounting (sacct), and of PBS's qstat.

namespace weft::formats {
namespace {

namespace json = boost::json;

/// The value at a JSON pointer, whichever way the release writes it: plain, as a list of which the
/// first counts, or as `{set, infinite, number}`. Empty if there is none.
std::string text_at(const json::value& parent, std::string_view pointer) {
  boost::system::error_code absent;
  const json::value* value = parent.find_pointer(pointer, absent);
  if (value == nullptr || value->is_null()) return {};
  if (value->is_string()) return std::string{value->get_string()};
  if (value->is_array()) return text_at(*value, "/0");
  if (!value->is_object()) return json::serialize(*value);
  const bool is_set = text_at(*value, "/set") != "false" && text_at(*value, "/infinite") != "true";
  return is_set ? text_at(*value, "/number") : "";
}

ListedJob slurm_job_in(const json::value& job) {
  const auto either = [&](std::string_view controller, std::string_view accounting) {
    const std::string text = text_at(job, controller);
    return text.empty() ? text_at(job, accounting) : text;
  };
  return slurm_job({.id = text_at(job, "/job_id"),
                    .array_id = either("/array_job_id", "/array/job_id"),
                    .array_task = either("/array_task_id", "/array/task_id"),
                    .het_id = either("/het_job_id", "/het/job_id"),
                    .het_offset = either("/het_job_offset", "/het/job_offset"),
                    .cluster = text_at(job, "/cluster"),
                    .restarts = text_at(job, "/restart_cnt"),
                    .name = text_at(job, "/name"),
                    .user = either("/user_name", "/user"),
                    .uid = text_at(job, "/user_id"),
                    .account = text_at(job, "/account"),
                    .partition = text_at(job, "/partition"),
                    .hosts = text_at(job, "/nodes"),
                    .state = either("/job_state", "/state/current"),
                    .start = either("/start_time", "/time/start"),
                    .end = either("/end_time", "/time/end")});
}

std::string pbs_state(const json::value& job) {
  constexpr std::string_view kTerminated = "91";
  const std::string letter = text_at(job, "/job_state");
  if (letter == "R") return "running";
  if (letter == "S" || letter == "U") return "suspended";
  if (letter == "E") return "completing";
  if (letter.empty()) throw BadRecord("it has no job_state");
  if (letter != "F" && letter != "X") return "pending";
  const std::string status = text_at(job, "/Exit_status");
  const auto number = Scanner{status}.number<int>();
  const std::string state = number ? pbs_final_state(*number) : "failed";
  const bool was_deleted = text_at(job, "/substate") == kTerminated;
  return was_deleted && state == "failed" ? "cancelled" : state;
}

ListedJob pbs_job_in(const std::string& id, const json::value& job) {
  if (id.empty()) throw BadRecord("the job has no id");
  ListedJob listed = pbs_job(id);
  const std::uint32_t runs = whole_number(text_at(job, "/run_count")).value_or(0);
  listed.state = pbs_state(job);
  // A job that waits again has counted its last run, and not yet its next.
  listed.restarts = listed.state == "pending" || runs == 0 ? runs : runs - 1;
  listed.name = text_at(job, "/Job_Name");
  const std::string owner = text_at(job, "/Job_Owner");
  listed.user = text_at(job, "/euser");
  if (listed.user.empty()) listed.user = owner.substr(0, owner.find('@'));
  listed.account = text_at(job, "/Account_Name");
  listed.partition = text_at(job, "/queue");
  listed.hosts = pbs_hosts(text_at(job, "/exec_host"));
  listed.start = scheduler_time(text_at(job, "/stime"));
  listed.end = scheduler_time(text_at(job, "/obittime"));
  if (!listed.end) listed.end = scheduler_time(text_at(job, "/mtime"));
  return listed;
}

/// qstat prints values such as `0123`, `inf` and `"a\b"c"` as they come. It has one on each line,
/// so those that are not JSON can be made strings.
std::string mend_qstat(std::string_view text) {
  std::string mended;
  for_each_line(text, [&](std::string_view line, std::size_t) {
    line = trimmed(line);
    const auto colon = line.find("\":");
    std::string_view value = colon == std::string_view::npos ? "" : line.substr(colon + 2);
    const bool has_comma = value.ends_with(',');
    if (has_comma) value.remove_suffix(1);
    boost::system::error_code error;
    if (!value.empty() && !value.ends_with('{')) json::parse(value, error);
    if (error) {
      if (value.size() > 1 && value.starts_with('"')) value = value.substr(1, value.size() - 2);
      mended.append(line.substr(0, colon + 2)).append(json::serialize(json::string{value}));
      mended += has_comma ? ",\n" : "\n";
    } else {
      mended.append(line).append("\n");
    }
  });
  return mended;
}

/// Leaves `at` after the document.
json::value parse_document(std::string_view text, std::size_t& at) {
  json::stream_parser parser{{}, {.max_depth = 64, .allow_trailing_commas = true}};
  boost::system::error_code error;
  at += parser.write_some(text.substr(at), error);
  if (!error && parser.done()) return parser.release();
  const auto line = static_cast<std::size_t>(std::ranges::count(text.substr(0, at), '\n')) + 1;
  throw FormatError(line, error ? "the JSON is damaged" : "the JSON is cut short", "save it again");
}

void add_slurm_jobs(JobListing& listing, const json::value& document) {
  for (const char* field : {"/errors/0/description", "/errors/0/error"}) {
    const std::string error = text_at(document, field);
    if (error.empty()) continue;
    throw FormatError(1, fmt::format("Slurm reports an error: {:.200}", error), "ask it again");
  }
  const json::value* jobs = document.as_object().if_contains("jobs");
  if (jobs == nullptr || !jobs->is_array()) {
    throw FormatError(1, "the JSON has no list of jobs",
                      "give that of sacct --json or squeue --json");
  }
  std::size_t number = 0;
  for (const json::value& job : jobs->get_array()) {
    add_record(listing, fmt::format("job record {}", ++number), [&] { return slurm_job_in(job); });
  }
}

void add_pbs_jobs(JobListing& listing, const json::value& document) {
  // With no jobs, qstat leaves the field out.
  const json::value* jobs = document.as_object().if_contains("Jobs");
  if (jobs == nullptr || !jobs->is_object()) return;
  for (const auto& job : jobs->get_object()) {
    const std::string id{job.key()};
    const bool is_array = id.find("[]") != std::string::npos;
    if (is_array) continue;
    add_record(listing, fmt::format("job {:.60}", id), [&] { return pbs_job_in(id, job.value()); });
  }
}

/// The next brace that begins a line.
std::size_t find_document(std::string_view text, std::size_t from) {
  for (auto at = text.find('{', from); at != std::string_view::npos; at = text.find('{', at + 1)) {
    const auto before = text.substr(0, at).find_last_not_of(" \t");
    if (before == std::string_view::npos || text[before] == '\n' || at == from) return at;
  }
  return std::string_view::npos;
}

/// A script may have saved several replies in one file.
JobListing read_documents(std::string_view text, void (*add)(JobListing&, const json::value&)) {
  JobListing listing;
  for (auto at = find_document(text, 0); at < text.size(); at = find_document(text, at)) {
    add(listing, parse_document(text, at));
  }
  return listing;
}

bool is_pbs(std::string_view json) {
  return json.substr(0, 512).find("\"pbs_version\"") != std::string_view::npos;
}

}  // namespace

std::optional<std::size_t> find_job_json(std::string_view text) {
  const std::string_view head = text.substr(0, 1 << 16);
  const auto start = find_document(head, 0);
  if (start == std::string_view::npos) return std::nullopt;
  const auto has = [&](std::string_view word) {
    return head.find(word, start) != std::string_view::npos;
  };
  const bool is_slurm = has("\"jobs\"") && (has("\"job_id\"") || has("lurm\""));
  return is_slurm || is_pbs(head.substr(start)) ? std::optional{start} : std::nullopt;
}

JobListing read_job_json(std::string_view text, std::size_t start) {
  if (!is_pbs(text.substr(start))) return read_documents(text, add_slurm_jobs);
  // Mending relies on qstat's own layout, which a file that has been through `jq` no longer has.
  try {
    return read_documents(text, add_pbs_jobs);
  } catch (const FormatError&) {
    return read_documents(mend_qstat(text), add_pbs_jobs);
  }
}

}  // namespace weft::formats
