#include "formats/jobs/fields.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <ctime>
#include <set>

#include "formats/scanner.h"
#include "formats/text_file.h"
#include "model/hostlist.h"
#include "model/text.h"

namespace weft::formats {
namespace {

struct State {
  std::string_view code;  ///< As `squeue -o %t` has it.
  std::string_view name;
};

constexpr auto kStates = std::to_array<State>({
    {"bf", "boot_fail"},      {"ca", "cancelled"},   {"cd", "completed"},    {"cf", "configuring"},
    {"cg", "completing"},     {"dl", "deadline"},    {"f", "failed"},        {"nf", "node_fail"},
    {"oom", "out_of_memory"}, {"pd", "pending"},     {"pr", "preempted"},    {"r", "running"},
    {"rd", "resv_del_hold"},  {"rf", "requeue_fed"}, {"rh", "requeue_hold"}, {"rq", "requeued"},
    {"rs", "resizing"},       {"rv", "revoked"},     {"s", "suspended"},     {"se", "special_exit"},
    {"si", "signaling"},      {"so", "stage_out"},   {"st", "stopped"},      {"to", "timeout"},
});

/// Slurm has many ways to say nothing.
std::string filled(const std::string& text) {
  const bool is_blank = text == "(null)" || text == "N/A" || text == "n/a" || text == "Unknown" ||
                        text == "None" || text == "None assigned" || text == "NONE" ||
                        text == "INVALID";
  return is_blank ? "" : text;
}

/// Slurm's NO_VAL and INFINITE are the two largest.
std::optional<std::uint32_t> set_number(std::string_view text) {
  // A data frame makes decimals of a column that has empty cells, as UID does for steps.
  if (text.ends_with(".0")) text.remove_suffix(2);
  const auto number = whole_number(text);
  return number < 0xfffffffeU ? number : std::nullopt;
}

bool is_job_id(std::string_view id) {
  const auto mark = id.find_first_of("_+");
  if (!whole_number(id.substr(0, mark))) return false;
  if (mark == std::string_view::npos) return true;
  return whole_number(id.substr(mark + 1)) || id.substr(mark).starts_with("_[");
}

/// `6.0E+01` is what a spreadsheet makes of an id, and no step of job 6.
bool has_exponent(std::string_view id) {
  return std::ranges::adjacent_find(id, [](char digit, char letter) {
           return digit >= '0' && digit <= '9' && (letter == 'E' || letter == 'e');
         }) != id.end();
}

void identify(ListedJob& job, const SlurmFields& fields) {
  for (const std::string& written : {fields.id, fields.other_id}) {
    if (written.empty()) continue;
    const std::string id = written.substr(0, written.starts_with('[') ? 0 : written.find('.'));
    if (!is_job_id(id) || has_exponent(written))
      throw BadRecord(fmt::format("'{:.40}' is not a job's id", written));
    job.is_step |= id != written && id.find('[') == std::string::npos;
    (whole_number(id) ? job.id : job.alias) = id;
  }
  if (set_number(fields.array_id) > 0 && set_number(fields.array_task)) {
    job.alias = fields.array_id + '_' + fields.array_task;
  }
  if (set_number(fields.het_id) > 0 && set_number(fields.het_offset)) {
    job.alias = fields.het_id + '+' + fields.het_offset;
  }
  if (job.id.empty()) job.id = job.alias;
  if (job.id.empty()) throw BadRecord("the job has no id");
}

/// `[DAYS-][HOURS:]MINUTES:SECONDS`, or seconds alone.
std::optional<std::chrono::seconds> elapsed_in(std::string_view text) {
  Scanner scanner{text};
  std::int64_t days = 0;
  std::int64_t seconds = 0;
  for (int part = 0; part < 4; ++part) {
    const auto number = scanner.number<std::uint32_t>();
    if (!number) break;
    if (scanner.take("-")) {
      days = *number;
      continue;
    }
    seconds = seconds * 60 + *number;
    if (scanner.rest().empty()) return std::chrono::seconds{days * 86400 + seconds};
    if (!scanner.take(":")) break;
  }
  return std::nullopt;
}

std::optional<Time> local_time_in(const std::string& text) {
  for (const char* layout : {"%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S", "%a %b %d %H:%M:%S %Y"}) {
    std::tm parts{};
    const char* rest = ::strptime(text.c_str(), layout, &parts);
    if (rest == nullptr || *rest != '\0') continue;
    parts.tm_isdst = -1;
    const Time time{std::chrono::seconds{std::mktime(&parts)}};
    if (time >= Time{} && time <= kLatestTime) return time;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::uint32_t> whole_number(std::string_view text) {
  std::uint32_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc{} && end == text.end() ? std::optional{value} : std::nullopt;
}

std::optional<Time> scheduler_time(const std::string& text) {
  if (filled(text).empty() || text == "0") return std::nullopt;
  if (const auto time = local_time_in(text)) return time;
  // A smaller number is a spreadsheet's count of days, or a column that has slipped.
  constexpr Time kEarliest = std::chrono::sys_days{std::chrono::year{1990} / 1 / 1};
  if (const auto time = parse_time(text); time >= kEarliest) return time;
  throw BadRecord(fmt::format("'{:.40}' is not a time like 2026-01-31T12:00:00", text));
}

std::string slurm_state(std::string_view text) {
  std::string word = lower_case(text.substr(0, text.find_first_of(" ,")));
  // sacct cuts what does not fit its column, and ends it with a plus.
  const bool is_cut = word.size() > 4 && word.ends_with('+');
  if (is_cut) word.pop_back();
  for (const auto& [code, name] : kStates) {
    if (word == code || word == name || (is_cut && name.starts_with(word)))
      return std::string{name};
  }
  return {};
}

ListedJob slurm_job(const SlurmFields& fields) {
  ListedJob job{.cluster = filled(fields.cluster),
                .restarts = set_number(fields.restarts),
                .name = fields.name,
                .user = filled(fields.user),
                .uid = set_number(fields.uid),
                .account = filled(fields.account),
                .partition = filled(fields.partition),
                .state = slurm_state(fields.state)};
  identify(job, fields);
  if (!job.uid && fields.uid.find_first_of(",. ") != std::string::npos) {
    throw BadRecord(fmt::format("'{:.40}' is not a UID in plain digits", fields.uid));
  }
  if (job.state.empty()) throw BadRecord(fmt::format("'{:.40}' is not a state", fields.state));
  job.start = scheduler_time(fields.start);
  job.end = scheduler_time(fields.end);
  if (job.start && fields.end.empty() && !filled(fields.elapsed).empty()) {
    const auto elapsed = elapsed_in(fields.elapsed);
    if (!elapsed) {
      throw BadRecord(fmt::format("'{:.40}' is not a duration like 1-02:30:00", fields.elapsed));
    }
    job.end = std::min<Time>(*job.start + *elapsed, kLatestTime);
  }
  if (fields.hosts.ends_with('+')) {
    throw BadRecord("the node list is cut short; give sacct --parsable2");
  }
  // In squeue's NODELIST(REASON), a job without nodes has the reason.
  if (!fields.hosts.starts_with('(')) job.hosts = expand_hostlist(filled(fields.hosts));
  return job;
}

std::string pbs_final_state(int exit_status) {
  // The negative ones are JOB_EXEC_* in PBS's job.h.
  switch (exit_status) {
    case 0:
      return "completed";
    case 256 + 15:  // SIGTERM, which is what qdel sends.
      return "cancelled";
    case -28:  // KILL_CPUT
    case -29:  // KILL_WALLTIME
      return "timeout";
    case -26:  // KILL_VMEM
    case -27:  // KILL_MEM
      return "out_of_memory";
    case -3:   // RETRY
    case -11:  // RERUN
    case -15:  // QUERST
    case -16:  // FAILHOOK_RERUN
    case -18:  // HOOK_RERUN
      return "requeued";
    case -14:  // RERUN_SIS_FAIL
    case -20:  // RERUN_MS_FAIL
      return "node_fail";
    default:
      return "failed";
  }
}

ListedJob pbs_job(const std::string& id) {
  const auto dot = id.find('.');
  if (dot == std::string::npos) return {.id = id};
  const std::string server = id.substr(dot + 1);
  return {.cluster = server.substr(0, server.find_first_of(".:@")),
          .id = id,
          .alias = id.substr(0, dot)};
}

std::vector<std::string> pbs_hosts(std::string_view exec_host) {
  std::set<std::string> hosts;
  while (!exec_host.empty()) {
    const auto chunk = exec_host.substr(0, exec_host.find('+'));
    const auto host = chunk.substr(0, chunk.find_first_of("/:"));
    if (!host.empty()) hosts.emplace(host);
    exec_host.remove_prefix(std::min(chunk.size() + 1, exec_host.size()));
  }
  return {hosts.begin(), hosts.end()};
}

}  // namespace weft::formats
