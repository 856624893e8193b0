#include "formats/nccl_tests.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "formats/format_error.h"
#include "formats/scanner.h"
#include "formats/text_file.h"

namespace weft::formats {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr auto kNowhere = std::string_view::npos;

std::string operation_of(std::string_view program) {
  constexpr std::array<std::pair<std::string_view, const char*>, 9> kPrograms{
      {{"all_reduce", "AllReduce"},
       {"all_gather", "AllGather"},
       {"broadcast", "Broadcast"},
       {"reduce_scatter", "ReduceScatter"},
       {"reduce", "Reduce"},
       {"alltoall", "AlltoAll"},
       {"gather", "Gather"},
       {"scatter", "Scatter"},
       {"sendrecv", "SendRecv"}}};
  for (const auto& [prefix, operation] : kPrograms) {
    if (program.starts_with(prefix)) return operation;
  }
  return {};
}

/// The ratio of the two bandwidths is fixed for each operation.
std::string infer_operation(const NcclTestsRun& run, bool reduces, bool has_redop_column) {
  const auto& last = run.rows.back();
  const auto ranks = static_cast<double>(run.ranks.size());
  if (ranks < 2 || last.out_of_place.bytes_per_second < 1e8) return {};
  const double ratio = last.out_of_place.bus_bytes_per_second / last.out_of_place.bytes_per_second;
  const auto distance = [&](double factor) { return std::abs(ratio - factor); };
  const bool sends_parts = distance((ranks - 1) / ranks) < distance(1);
  if (last.root) return reduces ? "Reduce" : sends_parts ? "" : "Broadcast";
  if (reduces)
    return sends_parts                               ? "ReduceScatter"
           : distance(2 * (ranks - 1) / ranks) < 0.1 ? "AllReduce"
                                                     : "";
  // Before every program had all the columns, only alltoall_perf had this one and left it empty.
  const bool is_old_layout = !has_redop_column;
  return sends_parts && is_old_layout ? "AllGather" : "";
}

bool is_number(std::string_view cell) { return cell.find_first_not_of(kDigits) == kNowhere; }

}  // namespace

std::size_t find_nccl_debug(std::string_view line) {
  std::size_t mark = line.find("] NCCL INFO ");
  if (mark == kNowhere) {
    // A warning has its source file between the two.
    const std::size_t warning = line.find(" NCCL WARN ");
    mark = warning == kNowhere ? kNowhere : line.rfind(']', warning);
  }
  const std::size_t gpu = mark == kNowhere ? kNowhere : line.rfind(" [", mark);
  if (gpu == kNowhere) return kNowhere;
  const std::size_t word = line.substr(0, gpu).find_last_of(" \t") + 1;
  if (!line.starts_with("  ")) return word;
  // The host's name follows the last cell of an unfinished row without a blank.
  return line.substr(word).starts_with("N/A") ? word + 3
                                              : line.find_first_not_of("-0123456789.", word);
}

void NcclTestsReader::read(std::string_view line, std::size_t number) {
  line_ = number;
  const std::size_t debug = find_nccl_debug(line);
  if (debug != kNowhere && !line.starts_with("  ")) return;
  Scanner scanner{line.substr(0, debug)};
  if (scanner.take("#")) {
    read_comment(scanner.rest());
  } else if (open_ && !columns_.empty()) {
    read_cells(scanner.rest());
  }
}

void NcclTestsReader::read_comment(std::string_view text) {
  Scanner scanner{text};
  if (scanner.take("Collective test starting:")) {
    announced_ = operation_of(scanner.word());
  } else if (scanner.take("nThread")) {
    if (open_)
      throw FormatError(line_, "a run begins before the last has ended",
                        "import each run's whole output");
    open_ = true;
    NcclTestsRun& run = runs_.emplace_back(NcclTestsRun{std::exchange(announced_, {})});
    if (scanner.skip_past("warmup iters:") && scanner.skip_past("iters:")) {
      run.iterations = scanner.number<std::uint32_t>().value_or(0);
    }
    if (scanner.skip_past("agg iters:"))
      run.iterations *= scanner.number<std::uint32_t>().value_or(1);
  } else if (!open_) {
    return;
  } else if (scanner.take("Rank") && scanner.skip_past("Pid")) {
    NcclTestsRun::Rank& rank = runs_.back().ranks.emplace_back();
    rank.pid = scanner.number<std::uint32_t>().value_or(0);
    if (scanner.take("on")) rank.host = scanner.word();
    if (scanner.take("device")) rank.gpu = scanner.number<std::uint16_t>().value_or(0);
    scanner.skip_group('[', ']');
    rank.model = trimmed(scanner.rest());
  } else if (scanner.rest().starts_with("size ")) {
    columns_.clear();
    while (!scanner.rest().empty()) columns_.emplace_back(scanner.word());
  } else if (scanner.take("Avg bus bandwidth") && scanner.take(":")) {
    const std::string mean{scanner.word()};
    char* end = nullptr;
    const double value = std::strtod(mean.c_str(), &end);
    if (*end == ',') {
      throw FormatError(line_, "the bandwidth has a decimal comma",
                        "import the output as nccl-tests printed it");
    }
    if (std::isfinite(value) && value >= 0) runs_.back().mean_bus_bytes_per_second = value * 1e9;
    end_run();
  }
}

void NcclTestsReader::read_cells(std::string_view text) {
  Scanner scanner{text};
  // Anything else that the job printed.
  const std::string_view first = Scanner{text}.word();
  const bool fits =
      cells_.empty() ? is_number(first) : first.find_first_not_of("0123456789.e+") == kNowhere;
  if (first.empty() || !fits) return;
  while (!scanner.rest().empty()) {
    const std::string_view cell = scanner.word();
    // The old alltoall_perf leaves this column empty.
    const bool is_redop = cells_.size() < columns_.size() && columns_[cells_.size()] == "redop";
    if (is_redop && kDigits.find(cell[0]) != kNowhere) cells_.emplace_back();
    cells_.emplace_back(cell);
  }
  if (cells_.size() >= columns_.size()) end_row();
}

void NcclTestsReader::end_row() {
  const auto number = [&](std::size_t column) {
    char* end = nullptr;
    const double value = std::strtod(cells_[column].c_str(), &end);
    const bool plausible = value >= 0 && value < 1e15;
    if (*end != '\0' || !plausible) {
      throw FormatError(line_, "'" + cells_[column].substr(0, 40) + "' is no " + columns_[column],
                        "import the output as nccl-tests printed it");
    }
    return value;
  };
  NcclTestsRun::Row row{static_cast<std::uint64_t>(number(0))};
  std::vector<NcclTestsRun::Timing> timings;
  for (std::size_t i = 1; i < columns_.size(); ++i) {
    const std::string& column = columns_[i];
    if (column == "redop") reduces_ = !cells_[i].empty() && cells_[i] != "none";
    if (column == "root" && cells_[i] != "-1")
      row.root = static_cast<std::uint32_t>(std::min(number(i), 1e9));
    if ((column == "time" || column == "cputime") && i + 2 < columns_.size() &&
        cells_[i] != "N/A") {
      timings.push_back({number(i) / 1e6, number(i + 1) * 1e9, number(i + 2) * 1e9});
    }
  }
  if (timings.empty())
    throw FormatError(line_, "the row has no time", "import the output as nccl-tests printed it");
  row.out_of_place = timings[0];
  if (timings.size() > 1) row.in_place = timings[1];
  NcclTestsRun& run = runs_.back();
  const bool lacks_redop = std::ranges::count(cells_, "") > 0;
  if (lacks_redop && run.operation.empty()) run.operation = "AlltoAll";
  run.rows.push_back(row);
  cells_.clear();
}

void NcclTestsReader::end_run() {
  NcclTestsRun& run = runs_.back();
  if (!cells_.empty() || run.rows.empty() || run.ranks.empty()) {
    throw FormatError(
        line_, run.ranks.empty() ? "the run lists no devices" : "the run's table is incomplete",
        "import the whole output of a run that finished");
  }
  if (run.operation.empty()) {
    run.operation = infer_operation(run, reduces_, std::ranges::count(columns_, "redop") > 0);
  }
  open_ = reduces_ = false;
  columns_.clear();
}

std::vector<NcclTestsRun> NcclTestsReader::finish() {
  if (open_) {
    throw FormatError(line_, "the output of nccl-tests is cut short before its 'Avg bus bandwidth'",
                      "import the whole output of a run that finished");
  }
  return std::move(runs_);
}

std::vector<NcclTestsRun> read_nccl_tests(std::string_view text) {
  NcclTestsReader reader;
  for_each_line(text,
                [&](std::string_view line, std::size_t number) { reader.read(line, number); });
  auto runs = reader.finish();
  if (runs.empty()) {
    throw FormatError(1, "there is no '# nThread' line",
                      "give the output of a program of nccl-tests");
  }
  return runs;
}

}  // namespace weft::formats
