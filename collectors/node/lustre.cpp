#include "collectors/node/lustre.h"

#include <fmt/core.h>

#include "collectors/node/kernel_files.h"
#include "formats/scanner.h"

namespace weft::node {
namespace {

/// From `read_bytes 4 samples [bytes] MIN MAX SUM`. Lustre leaves out a row that has no samples.
std::optional<std::uint64_t> sum_in(std::string_view text, std::string_view row) {
  formats::Scanner scanner{text};
  if (!scanner.skip_past(row)) return 0;
  const bool reaches_sum = scanner.number<std::uint64_t>() && scanner.take("samples") &&
                           scanner.skip_group('[', ']') && scanner.number<std::uint64_t>() &&
                           scanner.number<std::uint64_t>();
  return reaches_sum ? scanner.number<std::uint64_t>() : std::nullopt;
}

/// Anyone with root may clear the counters.
std::uint64_t increase(std::uint64_t before, std::uint64_t after) {
  return after < before ? after : after - before;
}

}  // namespace

std::optional<LustreIo> parse_lustre_stats(std::string_view text) {
  const auto read = sum_in(text, "\nread_bytes ");
  const auto written = sum_in(text, "\nwrite_bytes ");
  if (!read || !written || text.find("snapshot_time") == std::string_view::npos)
    return std::nullopt;
  return LustreIo{*read, *written};
}

std::optional<LustreIo> LustreMeter::advance() {
  std::map<std::string, LustreIo> totals;
  for (const std::string& directory : directories_) {
    for (const std::string& mount : names_in(directory)) {
      const auto text = read_kernel_file(fmt::format("{}/{}/stats", directory, mount));
      if (const auto total = parse_lustre_stats(text.value_or(""))) totals.emplace(mount, *total);
    }
  }
  std::optional<LustreIo> moved;
  for (const auto& [mount, total] : totals) {
    const auto before = totals_.find(mount);
    if (before == totals_.end()) continue;
    if (!moved) moved.emplace();
    moved->read_bytes += increase(before->second.read_bytes, total.read_bytes);
    moved->written_bytes += increase(before->second.written_bytes, total.written_bytes);
  }
  totals_ = std::move(totals);
  return moved;
}

}  // namespace weft::node
