#include "tools/sim/scenario_file.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <map>
#include <set>

#include "formats/text_file.h"
#include "model/hostlist.h"
#include "model/hosts.h"
#include "model/time.h"
#include "runtime/failure.h"

namespace weft::sim {
namespace {

/// Each pair is a flow of its own, and the links are shared anew whenever a demand changes.
constexpr std::size_t kMostAllToAllHosts = 1024;

using Keys = std::vector<std::string_view>;

/// One table of the file, with accessors that refuse what does not fit.
class Section {
 public:
  Section(const toml::table& table, const std::string& source) : table_(table), source_(source) {}

  std::size_t line() const { return table_.source().begin.line; }
  bool has(std::string_view key) const { return table_.contains(key); }

  /// Names the key's line, or the table's if it lacks the key.
  [[noreturn]] void refuse(std::string_view key, const std::string& cause,
                           const std::string& remedy) const {
    const std::size_t at = has(key) ? table_.get(key)->source().begin.line : line();
    throw Failure(fmt::format("{}: line {}: {}", source_, at, cause), remedy);
  }

  void allow_only(const Keys& keys) const {
    for (const auto& [key, value] : table_) {
      if (std::ranges::find(keys, key.str()) != keys.end()) continue;
      refuse(key, fmt::format("unknown key '{}'", key.str()),
             fmt::format("use {}", fmt::join(keys, ", ")));
    }
  }

  template <typename Value>
  Value get(std::string_view key, const std::string& expected) const {
    if (const auto value = table_[key].value_exact<Value>()) return *value;
    unfit(key, expected);
  }

  std::string text(std::string_view key) const { return get<std::string>(key, "text in quotes"); }

  double fraction(std::string_view key, double otherwise) const {
    const auto value = has(key) ? table_[key].value<double>() : otherwise;
    if (value && *value >= 0 && *value <= 1) return *value;
    unfit(key, "a number from 0 to 1");
  }

  std::uint64_t count(std::string_view key, std::uint64_t otherwise) const {
    if (!has(key)) return otherwise;
    const std::string expected = "a whole number from 1 to 4294967295";
    const auto value = get<std::int64_t>(key, expected);
    if (value < 1 || value > UINT32_MAX) unfit(key, expected);
    return static_cast<std::uint64_t>(value);
  }

  /// Whether the key has the second of its two values.
  bool is_second(std::string_view key, const std::string& first, const std::string& second) const {
    const auto expected = fmt::format(R"("{}" or "{}")", first, second);
    const std::string value = has(key) ? get<std::string>(key, expected) : first;
    if (value != first && value != second) unfit(key, expected);
    return value == second;
  }

  std::optional<Elapsed> duration(std::string_view key, Elapsed shortest = kStep) const {
    if (!has(key)) return std::nullopt;
    const auto seconds = table_[key].value<double>();
    const auto value = parse_duration(seconds ? fmt::format("{:f}", *seconds)
                                              : table_[key].value_or(std::string{}));
    if (value) {
      const auto rounded = std::chrono::round<Milliseconds>(*value);
      if (rounded >= shortest && (rounded % kStep).count() == 0) return rounded;
    }
    unfit(key, "a duration such as \"90s\" or \"5m\", in steps of 100ms");
  }

  std::vector<std::string> hosts(std::string_view key) const try {
    return expand_hostlist(get<std::string>(key, "a hostlist such as \"n[001-016]\""));
  } catch (const std::invalid_argument& error) {
    refuse(key, error.what(), "write a hostlist such as \"n[001-016]\"");
  }

  std::vector<Section> sections(std::string_view key, const std::string& expected) const {
    std::vector<Section> found;
    if (!has(key)) return found;
    if (!table_[key].is_array_of_tables()) unfit(key, expected);
    for (const toml::node& each : *table_[key].as_array()) {
      found.emplace_back(*each.as_table(), source_);
    }
    return found;
  }

  /// Every value as it would be written on the command line.
  std::map<std::string, std::string> words() const {
    std::map<std::string, std::string> found;
    for (const auto& [key, value] : table_) found[std::string{key.str()}] = word(key, value);
    return found;
  }

  [[noreturn]] void unfit(std::string_view key, const std::string& expected) const {
    refuse(key, fmt::format("'{}' is {}", key, has(key) ? "not valid" : "missing"),
           "give " + expected);
  }

 private:
  std::string word(std::string_view key, const toml::node& value) const {
    if (const auto text = value.value_exact<std::string>()) return *text;
    if (const auto whole = value.value_exact<std::int64_t>()) return std::to_string(*whole);
    if (const auto number = value.value_exact<double>()) return fmt::format("{}", *number);
    if (!value.is_array()) unfit(key, "text in quotes, a number, or a list of those");
    std::vector<std::string> items;
    for (const toml::node& item : *value.as_array()) items.push_back(word(key, item));
    return fmt::format("{}", fmt::join(items, ","));
  }

  const toml::table& table_;
  const std::string& source_;
};

Pattern read_pattern(const Section& job) {
  static const std::map<std::string, Pattern> kPatterns{
      {"ring", Pattern::kRing},     {"halo", Pattern::kHalo},   {"all-to-all", Pattern::kAllToAll},
      {"incast", Pattern::kIncast}, {"pairs", Pattern::kPairs}, {"none", Pattern::kNone}};
  const std::string expected = "ring, halo, all-to-all, incast, pairs or none, in quotes";
  const auto found = kPatterns.find(job.get<std::string>("pattern", expected));
  if (found == kPatterns.end()) job.unfit("pattern", expected);
  return found->second;
}

/// What jobs and flows have in common. `keys` are the others that the section may have.
Workload read_schedule(const Section& section, Keys keys) {
  keys.insert(keys.end(), {"start", "duration", "every", "demand", "phases", "variation"});
  section.allow_only(keys);
  Workload workload{.line = section.line(),
                    .start = section.duration("start", {}).value_or(Elapsed{}),
                    .duration = section.duration("duration"),
                    .every = section.duration("every"),
                    .variation = section.fraction("variation", 0)};
  if (workload.every && workload.duration.value_or(Elapsed::max()) > *workload.every) {
    section.refuse("every", "a run would start before the last has ended",
                   "give a 'duration' no longer than 'every'");
  }
  const double demand = section.fraction("demand", 1);
  for (const Section& phase :
       section.sections("phases", "a list such as [{duration = \"10s\", demand = 0.5}]")) {
    phase.allow_only({"duration", "demand"});
    if (!phase.has("duration")) phase.unfit("duration", "each phase one");
    workload.phases.push_back({*phase.duration("duration"), phase.fraction("demand", demand)});
  }
  if (workload.phases.empty()) workload.phases.push_back({kStep, demand});
  return workload;
}

void check_hosts(const Section& section, std::string_view key, const Workload& workload) {
  if (workload.hosts.empty()) section.unfit(key, "at least one host");
  std::set<std::string> seen;
  for (const std::string& host : workload.hosts) {
    if (!seen.insert(host_key(host)).second) {
      section.refuse(key, fmt::format("{} is named twice", host), "name each host once");
    }
  }
  if (workload.pattern == Pattern::kAllToAll && workload.hosts.size() > kMostAllToAllHosts) {
    section.refuse(key, fmt::format("an all-to-all on {} hosts is too large", seen.size()),
                   fmt::format("use at most {}", kMostAllToAllHosts));
  }
}

Workload read_job(const Section& section, std::set<std::int64_t>& ids) {
  Workload workload =
      read_schedule(section, {"id", "name", "user", "hosts", "pattern", "agent", "message_bytes",
                              "mpi_share", "imbalance", "gpus", "rails", "transport"});
  const std::string expected = "a number from 1 to 4294967295 that no other job has";
  const auto id = section.get<std::int64_t>("id", expected);
  if (id < 1 || id > UINT32_MAX || !ids.insert(id).second) section.unfit("id", expected);
  workload.job = {.id = static_cast<std::uint64_t>(id)};
  if (section.has("name")) workload.job->name = section.text("name");
  if (section.has("user")) workload.job->user = section.text("user");
  if (section.has("agent")) workload.job->has_agent = section.get<bool>("agent", "true or false");
  workload.job->message_bytes = section.count("message_bytes", workload.job->message_bytes);
  workload.job->mpi_share = section.fraction("mpi_share", workload.job->mpi_share);
  workload.job->imbalance = section.fraction("imbalance", 0);
  workload.job->gpus = section.count("gpus", 0);
  if (workload.job->gpus > 64) section.unfit("gpus", "a whole number from 1 to 64");
  workload.rails = section.count("rails", workload.rails);
  workload.on_fabric = !section.is_second("transport", "infiniband", "tcp");
  workload.pattern = read_pattern(section);
  workload.hosts = section.hosts("hosts");
  check_hosts(section, "hosts", workload);
  return workload;
}

Workload read_flow(const Section& section) {
  Workload workload = read_schedule(section, {"from", "to"});
  workload.pattern = Pattern::kIncast;
  workload.hosts = section.hosts("to");
  if (workload.hosts.size() != 1) section.unfit("to", "one host");
  const auto senders = section.hosts("from");
  if (senders.empty()) section.unfit("from", "at least one host");
  workload.hosts.insert(workload.hosts.end(), senders.begin(), senders.end());
  check_hosts(section, "from", workload);
  return workload;
}

Workload read_storage(const Section& section, const std::vector<Workload>& others) {
  section.allow_only({"job", "servers", "direction", "demand", "phases", "variation"});
  Workload workload = read_schedule(section, {"job", "servers", "direction"});
  const std::string expected = "the id of a job in this file";
  workload.owner = section.get<std::int64_t>("job", expected);
  const auto job = std::ranges::find_if(
      others, [&](const Workload& other) { return other.job && other.job->id == workload.owner; });
  if (job == others.end()) section.unfit("job", expected);
  workload.start = job->start;
  workload.duration = job->duration;
  workload.every = job->every;
  workload.pattern =
      section.is_second("direction", "write", "read") ? Pattern::kRead : Pattern::kWrite;
  const auto servers = section.hosts("servers");
  if (servers.empty()) section.unfit("servers", "at least one host");
  workload.servers = static_cast<std::uint32_t>(servers.size());
  workload.hosts = job->hosts;
  workload.hosts.insert(workload.hosts.end(), servers.begin(), servers.end());
  check_hosts(section, "servers", workload);
  return workload;
}

toml::table parse(std::string_view contents, const std::string& source) try {
  return toml::parse(formats::plain_text(contents));
} catch (const toml::parse_error& error) {
  throw Failure(
      fmt::format("{}: line {}: {}", source, error.source().begin.line, error.description()),
      "a scenario must be valid TOML");
}

}  // namespace

Scenario read_scenario(std::string_view contents, const std::string& source) {
  const toml::table document = parse(contents, source);
  const Section top{document, source};
  top.allow_only({"job", "storage", "flow", "fault"});
  Scenario scenario{.source = source};
  std::set<std::int64_t> ids;
  for (const Section& job : top.sections("job", "each job the heading [[job]]")) {
    scenario.workloads.push_back(read_job(job, ids));
  }
  for (const Section& storage : top.sections("storage", "each the heading [[storage]]")) {
    scenario.workloads.push_back(read_storage(storage, scenario.workloads));
  }
  for (const Section& flow : top.sections("flow", "each flow the heading [[flow]]")) {
    scenario.workloads.push_back(read_flow(flow));
  }
  for (const Section& section : top.sections("fault", "each fault the heading [[fault]]")) {
    Fault fault{.kind = section.text("kind"),
                .keys = section.words(),
                .place = fmt::format("{}: line {}: ", source, section.line())};
    fault.keys.erase("kind");
    scenario.faults.push_back(std::move(fault));
  }
  return scenario;
}

}  // namespace weft::sim
