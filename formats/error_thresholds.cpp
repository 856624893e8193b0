#include "formats/error_thresholds.h"

#include <fmt/core.h>

#include <array>

#include "formats/format_error.h"
#include "formats/scanner.h"
#include "formats/text_file.h"

namespace weft::formats {
namespace {

constexpr std::array<std::pair<std::string_view, Counter>, 14> kNames{{
    {"SymbolErrorCounter", Counter::kSymbolErrors},
    {"LinkErrorRecoveryCounter", Counter::kLinkErrorRecoveries},
    {"LinkDownedCounter", Counter::kLinkDowned},
    {"PortRcvErrors", Counter::kRcvErrors},
    {"PortRcvRemotePhysicalErrors", Counter::kRcvRemotePhysicalErrors},
    {"PortRcvSwitchRelayErrors", Counter::kRcvSwitchRelayErrors},
    {"PortXmitDiscards", Counter::kXmitDiscards},
    {"PortXmitConstraintErrors", Counter::kXmitConstraintErrors},
    {"PortRcvConstraintErrors", Counter::kRcvConstraintErrors},
    {"LocalLinkIntegrityErrors", Counter::kLocalLinkIntegrityErrors},
    {"ExcessiveBufferOverrunErrors", Counter::kExcessiveBufferOverruns},
    {"VL15Dropped", Counter::kVl15Dropped},
    {"PortXmitWait", Counter::kXmitWait},
    {"QP1Dropped", Counter::kQp1Dropped},
}};

Counter counter_named(std::string_view name, std::size_t line) {
  for (const auto& [known, counter] : kNames) {
    if (known == name) return counter;
  }
  throw FormatError(line, fmt::format("'{:.40}' is no error counter", name),
                    "spell it as perfquery does, such as SymbolErrorCounter");
}

}  // namespace

std::map<Counter, std::uint64_t> read_error_thresholds(std::string_view contents) {
  require_text(contents);
  std::map<Counter, std::uint64_t> thresholds;
  for_each_line(contents, [&](std::string_view text, std::size_t number) {
    Scanner line{text.substr(0, text.find('#'))};
    if (line.rest().empty()) return;
    const auto name = line.rest().substr(0, line.rest().find_first_of("= \t"));
    const Counter counter = counter_named(name, number);
    line.take(name);
    const auto count = line.take("=") ? line.literal<std::uint64_t>() : std::nullopt;
    if (!count || !line.rest().empty()) {
      throw FormatError(number, fmt::format("{} is not set to a whole number", name),
                        fmt::format("write it as {}=10", name));
    }
    thresholds[counter] = *count;
  });
  return thresholds;
}

}  // namespace weft::formats
