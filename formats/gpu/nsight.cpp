#include <fmt/core.h>
#include <sqlite3.h>

#include <filesystem>
#include <map>
#include <memory>
#include <tuple>

#include "formats/gpu/reading.h"

namespace weft::formats {
namespace {

using gpu::kHostMemory;
using gpu::Mechanism;

constexpr std::string_view kCopies = "CUPTI_ACTIVITY_KIND_MEMCPY";
const std::string kRemedy = "export it again with `nsys export --type sqlite`";

class Export {
 public:
  explicit Export(const std::string& path) {
    // Immutable, so that nothing is written beside a file that may lie in a read-only place.
    std::string uri = "file:";
    for (const unsigned char c : std::filesystem::canonical(path).string()) {
      uri += c == '/' || std::isalnum(c) != 0 ? std::string(1, char(c)) : fmt::format("%{:02X}", c);
    }
    sqlite3* opened = nullptr;
    const int status = sqlite3_open_v2((uri + "?immutable=1").c_str(), &opened,
                                       SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, nullptr);
    database_.reset(opened);
    if (status != SQLITE_OK) fail();
  }

  void for_each_row(const std::string& query, const std::function<void(sqlite3_stmt*)>& read) {
    sqlite3_stmt* prepared = nullptr;
    if (sqlite3_prepare_v2(database_.get(), query.c_str(), -1, &prepared, nullptr) != SQLITE_OK)
      fail();
    const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement{prepared,
                                                                          sqlite3_finalize};
    int status = SQLITE_ROW;
    while ((status = sqlite3_step(prepared)) == SQLITE_ROW) read(prepared);
    if (status != SQLITE_DONE) fail();
  }

  /// Of the last row; empty if there is none.
  std::string text(const std::string& query) {
    std::string value;
    for_each_row(query, [&](sqlite3_stmt* row) {
      const auto* found = reinterpret_cast<const char*>(sqlite3_column_text(row, 0));
      value = found == nullptr ? "" : found;
    });
    return value;
  }

  bool has_table(std::string_view name) {
    return !text(fmt::format("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = '{}'",
                             name))
                .empty();
  }

  /// A column of the copies that only later releases export.
  std::string column_or_null(std::string_view name) {
    return text(fmt::format(
        "SELECT coalesce(max(name), 'NULL') FROM pragma_table_info('{}') WHERE name = '{}'",
        kCopies, name));
  }

 private:
  [[noreturn]] void fail() const {
    throw BadGpuFile(fmt::format("it is cut short or damaged (SQLite says: {})",
                                 sqlite3_errmsg(database_.get())),
                     kRemedy);
  }

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_{nullptr, sqlite3_close};
};

using Way = std::tuple<gpu::Memory, gpu::Memory, Mechanism>;

/// By the ids of ENUM_CUDA_MEMCPY_OPER. An array is on the device.
std::optional<Way> way_of(std::int64_t kind, gpu::Memory source, gpu::Memory destination) {
  const Mechanism mechanism = kind >= 11 ? Mechanism::kUnifiedMemory : Mechanism::kCopy;
  if (kind == 1 || kind == 3 || kind == 11) return Way{kHostMemory, destination, mechanism};
  if (kind == 2 || kind == 4 || kind == 12) return Way{source, kHostMemory, mechanism};
  if (kind == 9) return Way{kHostMemory, kHostMemory, mechanism};
  if (kind < 1 || kind > 13) return std::nullopt;
  return Way{source, destination, mechanism};
}

}  // namespace

bool is_sqlite(std::string_view head) { return head.starts_with("SQLite format 3"); }

GpuFile read_nsight_export(const std::string& path) {
  Export file{path};
  // SQLite would read the missing end of a last page as zeros.
  const auto size = std::stoull(
      file.text("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"));
  if (std::filesystem::file_size(path) < size) throw BadGpuFile("it is cut short", kRemedy);
  if (!file.has_table(kCopies)) {
    throw BadGpuFile(
        fmt::format("this SQLite database has no table {}", kCopies),
        "export a report of Nsight Systems that was taken with --trace=cuda and has copies");
  }

  std::map<Way, gpu::Tally> sums;
  std::size_t unknown = 0;
  const std::string query = fmt::format(
      "SELECT copyKind, coalesce({}, deviceId), coalesce({}, deviceId), max(1, coalesce({}, 1)), "
      "bytes FROM {}",
      file.column_or_null("srcDeviceId"), file.column_or_null("dstDeviceId"),
      file.column_or_null("copyCount"), kCopies);
  file.for_each_row(query, [&](sqlite3_stmt* row) {
    const auto value = [row](int column) { return sqlite3_column_int64(row, column); };
    const auto way =
        way_of(value(0), static_cast<std::uint8_t>(value(1)), static_cast<std::uint8_t>(value(2)));
    if (value(4) < 0) throw BadGpuFile("a copy has a negative size", kRemedy);
    if (way) {
      sums[*way] += {static_cast<std::uint64_t>(value(3)), static_cast<std::uint64_t>(value(4))};
    } else {
      ++unknown;
    }
  });

  gpu::Activity activity{.source = gpu::Source::kNsight};
  for (const auto& [way, tally] : sums) {
    activity.transfers.push_back({{std::get<0>(way), std::get<1>(way), std::get<2>(way)}, tally});
  }
  const std::string host =
      file.has_table("TARGET_INFO_SYSTEM_ENV")
          ? file.text("SELECT value FROM TARGET_INFO_SYSTEM_ENV WHERE name = 'Hostname'")
          : "";
  GpuFile result = file_of(std::move(activity), host);
  if (unknown > 0)
    result.warnings.push_back(fmt::format("passing over {} copies of unknown direction", unknown));
  return result;
}

}  // namespace weft::formats
