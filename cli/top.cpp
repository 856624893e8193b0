#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "cli/figures.h"
#include "cli/job_options.h"
#include "cli/screen.h"
#include "cli/terminal.h"
#include "cli/times.h"

namespace weft::cli {
namespace {

using namespace std::chrono_literals;

std::string name_root(const Json& tree) {
  return fmt::format("{}/{} > {}", tree["name"].text(), tree["root"]["port"].integer(),
                     tree["peer_name"].text());
}

std::string as_rate(double bytes_per_second) { return as_bytes(bytes_per_second) + "/s"; }

/// One job's part in all of a fabric's trees.
struct Part {
  Json job;
  double sum = 0;
  double largest = 0;
  std::size_t roots = 0;
  std::string worst_root;
};

/// By the sum of what `weigh` makes of each entry of the trees' `field`, the largest first.
std::vector<Part> rank_jobs(const std::vector<Json>& trees, std::string_view field,
                            double (*weigh)(const Json& tree, const Json& job)) {
  std::map<std::pair<std::string, std::string>, Part> by_job;
  for (const Json& tree : trees) {
    for (const Json& job : tree[field].items()) {
      Part& part = by_job[{job["cluster"].text(), job["id"].text()}];
      const double weight = weigh(tree, job);
      part.sum += weight;
      if (++part.roots > 1 && weight <= part.largest) continue;
      part = {job, part.sum, weight, part.roots, name_root(tree)};
    }
  }
  std::vector<Part> parts;
  parts.reserve(by_job.size());
  for (auto& [key, part] : by_job) parts.push_back(std::move(part));
  std::ranges::stable_sort(parts, std::greater{}, &Part::sum);
  return parts;
}

template <typename Item, typename ToCells>
std::string section(const std::vector<std::string>& headings, const std::vector<Item>& items,
                    std::size_t most, const ToCells& to_cells) {
  if (items.empty()) return "";
  Table table{headings};
  const std::size_t shown = items.size() <= most ? items.size() : most - 1;
  for (std::size_t i = 0; i < shown; ++i) table.add(to_cells(items[i]));
  return "\n" + table.to_string() +
         (shown == items.size() ? "" : fmt::format("and {} more\n", items.size() - shown));
}

class Top {
 public:
  explicit Top(const Call& call) : api_(call.server, 10s), fabric_(api_.one_fabric(call.fabric)) {
    if (call.has("--at")) at_ = moment_parameter(call.text("--at"), api_.now());
  }

  Json fetch() { return api_.get("/fabrics/" + fabric_ + "/congestion", {{"at", at_}}); }

  /// At most `rows` lines, if that is 14 or more.
  std::string render(std::size_t rows, std::string_view hint) {
    const Json congestion = fetch();
    const std::vector<Json> trees = congestion["trees"].items();
    const std::size_t most = (std::max<std::size_t>(rows, 14) - 7) / 3;
    std::string text = printable(headline(congestion) + std::string{hint}) + "\n";
    if (trees.empty()) return text;
    return text + roots(trees, congestion["at"].number(), most) + culprits(trees, most) +
           victims(trees, most);
  }

 private:
  std::string headline(const Json& congestion) const {
    const std::string when =
        congestion["at"].is_null() ? "" : " at " + local_time(congestion["at"].number());
    const std::vector<Json> trees = congestion["trees"].items();
    double lost = 0;
    for (const Json& tree : trees) lost += tree["lost_bytes_per_second"].number();
    const std::string routing = congestion["adaptive_routing"].text_or("off");
    return fmt::format(
        "Fabric {}{}: {}{}", fabric_, when,
        !congestion["diagnosed"].flag() ? "NOT DIAGNOSED, for lack of sweeps; see weft health"
        : trees.empty()                 ? "no congestion"
                        : fmt::format("{}, {} lost", counted(trees.size(), "root"), as_rate(lost)),
        routing == "off" ? "" : "; adaptive routing " + routing);
  }

  static std::string roots(const std::vector<Json>& trees, double now, std::size_t most) {
    return section({"ROOT", "KIND", "FULL", "LOST", "FOR", "PORTS", "CULPRIT", "VICTIMS"}, trees,
                   most, [&](const Json& tree) -> std::vector<std::string> {
                     const std::vector<Json> culprits = tree["culprits"].items();
                     return {name_root(tree),
                             tree["kind"].text() + (tree["uneven"].flag() ? ", uneven" : ""),
                             as_percent(tree["utilization"]),
                             as_rate(tree["lost_bytes_per_second"].number()),
                             describe_span(now - tree["since"].number()),
                             std::to_string(tree["victim_ports"].items().size()),
                             culprits.empty() ? "-"
                                              : culprits[0]["id"].text() + " " +
                                                    as_percent(culprits[0]["share"]),
                             list_job_ids(tree["victims"])};
                   });
  }

  std::string culprits(const std::vector<Json>& trees, std::size_t most) {
    const auto parts = rank_jobs(trees, "culprits", [](const Json& tree, const Json& job) {
      return job["share"].number() * tree["lost_bytes_per_second"].number();
    });
    return section(
        {"CULPRIT", "USER", "NAME", "COSTS", "BASIS", "ROOTS", "WORST"}, parts, most,
        [&](const Part& part) { return row(part, as_rate(part.sum), part.job["basis"].text()); });
  }

  std::string victims(const std::vector<Json>& trees, std::size_t most) {
    const auto parts = rank_jobs(trees, "victims",
                                 [](const Json&, const Json& job) { return job["loss"].number(); });
    return section({"VICTIM", "USER", "NAME", "LOSES", "CROSSES", "ROOTS", "WORST"}, parts, most,
                   [&](const Part& part) {
                     return row(part, as_percent(std::min(1.0, part.sum)),
                                part.job["crosses_root"].flag() ? "yes" : "no");
                   });
  }

  std::vector<std::string> row(const Part& part, const std::string& amount,
                               const std::string& note) {
    const auto [user, name] = look_up(part.job);
    return {part.job["id"].text(),      user,           name, amount, note,
            std::to_string(part.roots), part.worst_root};
  }

  /// A job's user and name. The database may be away, or may not have the job yet.
  std::pair<std::string, std::string> look_up(const Json& job) try {
    constexpr std::size_t kMostRemembered = 1000;
    constexpr std::size_t kLongestName = 24;
    const std::string key = job["cluster"].text() + " " + job["id"].text();
    if (const auto known = names_.find(key); known != names_.end()) return known->second;
    const Json found = api_.get(job_path(job["id"].text()),
                                {{"cluster", job["cluster"].text()},
                                 {"attempt", std::to_string(job["attempt"].integer())}});
    if (names_.size() == kMostRemembered) names_.clear();
    std::string name = found["name"].text_or("-");
    if (name.size() > kLongestName) {
      std::size_t end = kLongestName - 3;
      while ((name[end] & 0xc0) == 0x80) --end;
      name = name.substr(0, end) + "...";
    }
    return names_[key] = {found["user"].text_or("-"), name};
  } catch (const Refusal&) {
    return {"-", "-"};
  }

  Api api_;
  std::string fabric_;
  std::string at_;
  std::map<std::string, std::pair<std::string, std::string>> names_;
};

int run_top(const Call& call) {
  Top top{call};
  if (call.json) {
    print_json(top.fetch());
  } else if (call.csv) {
    print_csv(top.fetch()["trees"]);
  } else if (call.has("--once") || call.has("--at") || isatty(STDOUT_FILENO) == 0) {
    fmt::print("{}", top.render(SIZE_MAX, ""));
  } else {
    const Screen screen;
    do {
      try {
        screen.draw(top.render(screen.rows(), "  (q quits)"));
      } catch (const std::runtime_error& error) {
        screen.draw(printable(error.what()) + "\nTrying again; q quits.");
      }
    } while (screen.wait(std::chrono::seconds{call.number("--every")}));
  }
  return kFine;
}

}  // namespace

Command top_command() {
  return {
      .name = "top",
      .summary = "The roots of congestion, their culprits and their victims, live",
      .details = "On a terminal it runs until you press q. Otherwise it prints once. " + kTimeHelp,
      .examples = {"weft top", "weft top --at 'yesterday 14:30'"},
      .options = {number_option("--every", "The seconds between updates", 1, 1, 3600),
                  {.name = "--once", .help = "Print it all once, also on a terminal"},
                  time_option("--at", "Print how it was at this time")},
      .run = run_top,
      .takes_csv = true};
}

}  // namespace weft::cli
