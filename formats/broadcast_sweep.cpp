#include "formats/broadcast_sweep.h"

#include <fmt/core.h>

#include <cmath>

#include "formats/format_error.h"
#include "formats/scanner.h"
#include "formats/text_file.h"
#include "model/text.h"

namespace weft::formats {
namespace {

constexpr std::string_view kMark = "# weft-bcast:";
constexpr const char* kRemedy = "save all that one run of weft-bcast prints";

std::optional<BroadcastSweep> read_heading(Scanner& line) {
  BroadcastSweep sweep;
  for (const auto& [name, field] : {std::pair{"ranks=", &RankLayout::ranks},
                                    {"hosts=", &RankLayout::hosts},
                                    {"crossings=", &RankLayout::crossings}}) {
    const auto value = line.take(name) ? line.number<std::uint32_t>() : std::nullopt;
    if (!value) return std::nullopt;
    sweep.layout.*field = *value;
  }
  const auto [ranks, hosts, crossings] = sweep.layout;
  if (ranks < 2 || hosts == 0 || hosts > ranks || crossings >= ranks) return std::nullopt;
  sweep.on_gpus = line.take("memory=gpu");
  return sweep;
}

std::optional<BroadcastTiming> read_timing(BroadcastAlgorithm algorithm, Scanner& line) {
  const auto chunk = line.take("-") ? 0 : line.number<std::uint64_t>();
  const auto radix = line.take("-") ? 0 : line.number<std::uint32_t>();
  const auto bytes = line.number<std::uint64_t>();
  const std::string_view digits = line.word();
  double microseconds = 0;
  const bool whole =
      std::from_chars(digits.begin(), digits.end(), microseconds).ptr == digits.end();
  if (!chunk || !radix || !bytes || !whole || !std::isfinite(microseconds) || microseconds <= 0)
    return std::nullopt;
  if (algorithm == BroadcastAlgorithm::kKnomial && *radix < 2) return std::nullopt;
  return BroadcastTiming{{algorithm, *chunk, *radix}, *bytes, Seconds{microseconds / 1e6}};
}

/// Passes over a line that neither names an algorithm nor has the cells of a timing.
void add_timing(BroadcastSweep& sweep, Scanner line, std::size_t number) {
  const std::string_view name = line.word();
  const auto algorithm = parse_broadcast_algorithm(lower_case(name));
  const auto timing = read_timing(algorithm.value_or(BroadcastAlgorithm{}), line);
  if (algorithm && timing) return sweep.timings.push_back(*timing);
  if (algorithm) throw FormatError(number, "this is not a chunk, radix, size and time", kRemedy);
  if (timing && line.rest().empty() && !name.starts_with('#')) {
    throw FormatError(number, fmt::format("'{:.30}' is no algorithm", name), kRemedy);
  }
}

std::string dash_for_zero(std::uint64_t number) {
  return number > 0 ? std::to_string(number) : "-";
}

}  // namespace

std::string sweep_heading(RankLayout layout, bool on_gpus) {
  return fmt::format("{} ranks={} hosts={} crossings={} memory={}\n{:<18}{:>10}{:>7}{:>12}{:>15}\n",
                     kMark, layout.ranks, layout.hosts, layout.crossings, on_gpus ? "gpu" : "host",
                     "# algorithm", "chunk", "radix", "bytes", "microseconds");
}

std::string sweep_line(const BroadcastTiming& timing) {
  return fmt::format("{:<17} {:>10} {:>6} {:>11} {:>14.3f}\n", to_string(timing.method.algorithm),
                     dash_for_zero(timing.method.chunk), dash_for_zero(timing.method.radix),
                     timing.bytes, timing.time.count() * 1e6);
}

bool is_broadcast_sweep(std::string_view saved) {
  return plain_text(saved).find(kMark) != std::string::npos;
}

BroadcastSweep read_broadcast_sweep(std::string_view saved) {
  std::optional<BroadcastSweep> sweep;
  bool ended = false;
  std::size_t last_line = 1;
  for_each_line(saved, [&](std::string_view text, std::size_t number) {
    Scanner line{text};
    last_line = number;
    if (line.take(kMark)) {
      if (sweep) throw FormatError(number, "a second sweep begins", "keep one in each file");
      sweep = read_heading(line);
      if (!sweep) throw FormatError(number, "the heading is damaged", kRemedy);
    } else if (line.take(kSweepEnd.substr(0, kSweepEnd.size() - 1))) {
      ended = true;
    } else if (sweep && !ended) {
      add_timing(*sweep, line, number);
    }
  });
  if (!sweep || !ended || sweep->timings.empty())
    throw FormatError(last_line, "the sweep is cut short", kRemedy);
  return *sweep;
}

}  // namespace weft::formats
