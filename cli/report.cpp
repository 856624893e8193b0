#include <fmt/format.h>

#include <algorithm>

#include "analysis/traffic_matrix.h"
#include "cli/command.h"
#include "cli/profile_files.h"
#include "cli/terminal.h"
#include "model/wording.h"

namespace weft::cli {
namespace {

constexpr std::size_t kMostEdges = 1 << 20;

/// What there is to say about one job.
struct Findings {
  explicit Findings(std::span<const NodeReport> reports)
      : job(reports[0].job),
        profile(*profile_of(reports, std::nullopt)),
        edges(analysis::rank_matrix(reports, kMostEdges)) {
    for (const NodeReport& report : reports) add_rows(ranks, report);
    std::ranges::stable_sort(ranks, {}, &RankRow::rank);
    std::ranges::stable_sort(profile.calls, std::greater{}, &CallTotals::time);
    for (const MpiLaunch& launch : profile.launches) missing_ranks += launch.world_size;
    missing_ranks -= std::min(missing_ranks, ranks.size());
    profile.incomplete |= missing_ranks > 0;
  }

  JobKey job;
  MpiProfile profile;
  std::optional<RankMatrix> edges;  ///< Empty if there are too many.
  std::vector<RankRow> ranks;
  std::size_t missing_ranks = 0;  ///< They left no file.
};

template <typename Items, typename Convert>
std::vector<Json> list_of(const Items& items, Convert convert) {
  std::vector<Json> list;
  list.reserve(items.size());
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

Json totals_json(const auto& totals) {
  return Json::object({{"count", totals.count},
                       {"bytes", totals.bytes},
                       {"seconds", Seconds{totals.time}.count()}});
}

Json size_json(const SizeTotals& size) {
  return totals_json(size).with(
      {{"smallest", smallest_in(size.range)},
       {"largest", std::min<std::uint64_t>(largest_in(size.range), INT64_MAX)},
       {"seconds", size.time.count() > 0 ? Json(Seconds{size.time}.count()) : Json()}});
}

Json call_json(const CallTotals& calls) {
  const CallKind kind = classify(calls.function);
  return totals_json(calls).with(
      {{"category", to_string(kind.category)}, {"mode", to_string(kind.mode)}});
}

Json to_json(const Findings& found) {
  const MpiProfile& profile = found.profile;
  Json calls = Json::object({});
  for (const CallTotals& one : profile.calls)
    calls = calls.with(
        {{one.function, call_json(one).with({{"sizes", list_of(one.sizes, size_json)}})}});
  const auto rank_json = [](const RankRow& row) {
    return Json::object({{"rank", row.rank},
                         {"launch", row.launch},
                         {"host", row.host},
                         {"state", to_string(row.state)},
                         {"elapsed_seconds", row.load.elapsed.count()},
                         {"mpi_seconds", row.load.in_mpi.count()},
                         {"mpi_share", row.load.share()}});
  };
  const auto edge_json = [](const TrafficEdge<Rank>& edge) {
    return Json::object({{"from", edge.from},
                         {"to", edge.to},
                         {"kind", to_string(edge.kind)},
                         {"bytes", edge.bytes},
                         {"basis", to_string(edge.basis)}});
  };
  const auto variable_json = [](const PerformanceVariable& v) {
    return Json::object(
        {{"name", v.name}, {"value", v.value}, {"peak", v.peak}, {"cumulative", v.cumulative}});
  };
  const auto control_json = [](const ControlVariable& c) {
    return Json::object({{"name", c.name}, {"value", c.value}, {"source", c.source}});
  };
  return Json::object({{"id", found.job.id},
                       {"cluster", found.job.cluster},
                       {"attempt", found.job.attempt},
                       {"ranks", profile.ranks},
                       {"library", profile.library},
                       {"incomplete", profile.incomplete},
                       {"lost_ranks", profile.lost_ranks},
                       {"missing_ranks", found.missing_ranks},
                       {"mpi_share", profile.load.share()},
                       {"calls", calls},
                       {"sizes", list_of(profile.total().sizes, size_json)},
                       {"rows", list_of(found.ranks, rank_json)},
                       {"edges", found.edges ? Json(list_of(*found.edges, edge_json)) : Json()},
                       {"variables", list_of(profile.variables, variable_json)},
                       {"controls", list_of(profile.controls, control_json)}});
}

/// In powers of two, as ranges of sizes are.
std::string describe_bytes(std::uint64_t bytes) { return amount_of(static_cast<double>(bytes)); }

std::string describe_time(Seconds time) { return fmt::format("{:.3f} s", time.count()); }

std::string percent_of(Seconds part, Seconds whole) {
  return whole.count() > 0 ? fmt::format("{:.1f}%", 100 * std::min(part / whole, 1.0)) : "-";
}

void print_heading(const Findings& found) {
  const MpiProfile& profile = found.profile;
  print_line(fmt::format("Job {}", found.job.id));
  Table table;
  for (const MpiLaunch& launch : profile.launches) {
    table.add({"Launch", fmt::format("{} on {} under {}, for {}", launch.program,
                                     counted(launch.world_size, "rank"), launch.library,
                                     describe_time(launch.period.length()))});
  }
  std::vector<std::string> hosts;
  for (const RankRow& host : rows_by_host(found.ranks)) hosts.push_back(host.host);
  table.add({"Hosts", listed(hosts)});
  const auto mode_share = [&](CallMode mode) {
    return percent_of(profile.total_of(mode).time, profile.load.elapsed);
  };
  table.add(
      {"In MPI",
       fmt::format(
           "{} of the time: {} in blocking calls, {} in non-blocking ones, {} waiting for those",
           percent_of(profile.load.in_mpi, profile.load.elapsed), mode_share(CallMode::kBlocking),
           mode_share(CallMode::kNonBlocking), mode_share(CallMode::kWaiting))});
  if (const auto imbalance = imbalance_of(found.ranks); imbalance && found.ranks.size() > 1) {
    table.add({"Outside MPI", fmt::format("{} for the average rank, {} for rank {} on {}",
                                          describe_time(Seconds{imbalance->mean}),
                                          describe_time(Seconds{imbalance->most}),
                                          *imbalance->slowest.rank, imbalance->slowest.host)});
  }
  if (profile.incomplete) {
    std::vector<std::string> lost;
    for (const RankRow& row : found.ranks) {
      if (row.state == RankState::kLost) lost.push_back(std::to_string(*row.rank));
    }
    std::vector<std::string> reasons;
    if (!lost.empty())
      reasons.push_back(fmt::format("{} did not reach MPI_Finalize ({})",
                                    counted(lost.size(), "rank"), listed(lost)));
    if (found.missing_ranks > 0)
      reasons.push_back(counted(found.missing_ranks, "rank") + " left no file");
    table.add({"Data", "incomplete: " + (reasons.empty() ? "not everything could be recorded"
                                                         : listed(reasons))});
  }
  table.print("  ");
}

/// The first `top` items, and how many more there are.
template <typename Item, typename Cells>
void print_section(const std::vector<std::string>& headings, const std::vector<Item>& items,
                   std::size_t top, Cells cells_of) {
  if (items.empty()) return;
  Table table{headings};
  for (std::size_t i = 0; i < std::min(items.size(), top); ++i) table.add(cells_of(items[i]));
  print_line();
  table.print("  ");
  if (items.size() > top)
    print_line(fmt::format("  and {} more; --top shows them", items.size() - top));
}

void print_findings(Findings found, std::size_t top) {
  using Cells = std::vector<std::string>;
  const MpiProfile& profile = found.profile;
  print_heading(found);
  print_section({"FUNCTION", "CALLS", "BYTES", "TIME", "OF ALL TIME"}, profile.calls, SIZE_MAX,
                [&](const CallTotals& calls) {
                  return Cells{calls.function, std::to_string(calls.count),
                               calls.sizes.empty() ? "-" : describe_bytes(calls.bytes),
                               describe_time(calls.time),
                               percent_of(calls.time, profile.load.elapsed)};
                });
  print_section({"SIZE FROM", "MESSAGES", "BYTES"}, profile.total().sizes, SIZE_MAX,
                [](const SizeTotals& size) {
                  return Cells{describe_bytes(smallest_in(size.range)), std::to_string(size.count),
                               describe_bytes(size.bytes)};
                });
  std::ranges::stable_sort(found.ranks, std::greater{}, &RankRow::seconds_outside_mpi);
  print_section({"RANK", "HOST", "STATE", "OUTSIDE MPI", "IN MPI", "BYTES"}, found.ranks, top,
                [](const RankRow& row) {
                  return Cells{std::to_string(*row.rank),
                               row.host,
                               std::string{to_string(row.state)},
                               describe_time(Seconds{row.seconds_outside_mpi().value_or(0)}),
                               percent_of(row.load.in_mpi, row.load.elapsed),
                               describe_bytes(row.load.all_bytes())};
                });
  if (found.edges) {
    std::ranges::stable_sort(*found.edges, std::greater{}, &TrafficEdge<Rank>::bytes);
    print_section({"FROM", "TO", "KIND", "BYTES", "BASIS"}, *found.edges, top,
                  [](const TrafficEdge<Rank>& edge) {
                    return Cells{std::to_string(edge.from), std::to_string(edge.to),
                                 std::string{to_string(edge.kind)}, describe_bytes(edge.bytes),
                                 std::string{to_string(edge.basis)}};
                  });
  } else {
    warn(fmt::format("more than {} pairs of ranks communicated, so they are not listed",
                     kMostEdges));
  }
  print_section({"MPI_T VARIABLE", "LAST SUM", "PEAK OF A RANK"}, profile.variables, SIZE_MAX,
                [](const PerformanceVariable& variable) {
                  return Cells{variable.name, fmt::to_string(variable.value),
                               fmt::to_string(variable.peak)};
                });
  print_section({"CONTROL VARIABLE", "VALUE", "SET BY"}, profile.controls, SIZE_MAX,
                [](const ControlVariable& control) {
                  return Cells{control.name, control.value, control.source};
                });
}

int run_report(const Call& call) {
  const std::vector<NodeReport> reports = read_profiles(call.texts("directories"));
  std::vector<Json> items;
  for (auto first = reports.begin(), last = first; first != reports.end(); first = last) {
    last = std::find_if(first, reports.end(),
                        [&](const NodeReport& r) { return r.job != first->job; });
    Findings found{{first, last}};
    if (call.json) {
      items.push_back(to_json(found));
    } else if (call.csv) {
      for (const CallTotals& calls : found.profile.calls) {
        const CallKind kind = classify(calls.function);
        items.push_back(Json::object({{"job", found.job.id},
                                      {"function", calls.function},
                                      {"category", to_string(kind.category)},
                                      {"mode", to_string(kind.mode)},
                                      {"count", calls.count},
                                      {"bytes", calls.bytes},
                                      {"seconds", Seconds{calls.time}.count()}}));
      }
    } else {
      if (first != reports.begin()) print_line();
      print_findings(std::move(found), call.number("--top"));
    }
  }
  if (call.json) print_json(Json::object({{"jobs", items}}));
  if (call.csv) print_csv(items);
  return kFine;
}

}  // namespace

Command report_command() {
  return {
      .name = "report",
      .summary = "Print the MPI profile that WEFT_OUTPUT left in a directory",
      .details = "It needs no server. Sums are over all ranks. --csv gives the table of functions.",
      .examples = {"weft report profile/", "weft report --top 100 profile/"},
      .options = {{.name = "directories",
                   .value = "DIR",
                   .help = "Directories, or single ranks' files",
                   .required = true,
                   .many = true},
                  number_option("--top", "How many ranks and pairs to list", 10, 1, 1'000'000)},
      .run = run_report,
      .takes_fabric = false,
      .takes_csv = true};
}

}  // namespace weft::cli
