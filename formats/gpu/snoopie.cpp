#include <algorithm>
#include <charconv>
#include <map>
#include <ranges>
#include <tuple>

#include "formats/format_error.h"
#include "formats/gpu/reading.h"
#include "formats/scanner.h"
#include "formats/text_file.h"
#include "model/text.h"

namespace weft::formats {
namespace {

const std::string kRemedy = "import the files as Snoopie wrote them, from a run that finished";

/// A row of a table whose heading names the columns.
class Row {
 public:
  /// The heading is the first line that has `key`, in any case.
  explicit Row(std::string_view key) : key_(key) {}

  /// False for the heading, for what is above it, and for rows without values.
  bool read(std::string_view line, std::size_t number) {
    number_ = number;
    if (line.find_first_not_of(" \t,;") == std::string_view::npos) return false;
    if (columns_.empty()) {
      read_heading(lower_case(line));
      return false;
    }
    split(line);
    if (cells_.size() >= columns_.size()) return true;
    throw FormatError(number_, "the row is cut short", kRemedy);
  }

  /// An empty file needs none.
  void require_heading() const {
    if (number_ > 0) index_of(key_);
  }

  std::string_view text(std::string_view column) const { return cells_[index_of(column)]; }

  template <typename Number>
  Number number(std::string_view column) const {
    Scanner scanner{text(column)};
    const auto value = scanner.literal<Number>();
    if (value && scanner.rest().empty()) return *value;
    throw FormatError(number_, std::string{column} + " is no number", kRemedy);
  }

 private:
  std::size_t index_of(std::string_view column) const {
    const auto found = std::ranges::find(columns_, column);
    if (found != columns_.end()) return found - columns_.begin();
    throw FormatError(1, "there is no column " + std::string{column}, kRemedy);
  }

  void read_heading(std::string_view line) {
    const std::size_t first = trimmed(line).find_first_of(",;\t");
    if (first == std::string_view::npos || line.find(key_) == std::string_view::npos) return;
    delimiter_ = trimmed(line)[first];
    split(trimmed(line));
    columns_.assign(cells_.begin(), cells_.end());
  }

  void split(std::string_view line) {
    cells_.clear();
    for (;;) {
      line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
      const bool is_quoted = line.starts_with('"');
      const std::size_t end = line.find(delimiter_, is_quoted ? line.find('"', 1) : 0);
      std::string_view cell = trimmed(line.substr(0, end));
      if (is_quoted && cell.size() > 1) cell = trimmed(cell.substr(1, cell.size() - 2));
      cells_.push_back(cell);
      if (end == std::string_view::npos) return;
      line.remove_prefix(end + 1);
    }
  }

  std::string_view key_;
  char delimiter_ = ',';
  std::vector<std::string> columns_;
  std::vector<std::string_view> cells_;
  std::size_t number_ = 0;
};

void for_each_row(const NextChunk& next, std::string_view key,
                  const std::function<void(const Row&)>& read) {
  Row row{key};
  std::size_t last = 0;
  const bool is_whole = stream_lines(next, [&](std::string_view line, std::size_t number) {
    if (row.read(line, last = number)) read(row);
  });
  row.require_heading();
  if (!is_whole) {
    throw FormatError(last, "this row has no line end, so the file seems cut short",
                      kRemedy + ", or end the line if it is whole");
  }
}

void read_side_file(const NextChunk& next, const std::string& name, std::string_view key,
                    const std::function<void(const Row&)>& read) try {
  if (next) for_each_row(next, key, read);
} catch (const FormatError& error) {
  throw BadGpuFile("its " + name + " is refused", error.what());
}

/// What the side files say, by the numbers that the log uses.
struct Names {
  std::map<std::int64_t, gpu::Site> lines;
  std::map<std::uint64_t, gpu::Object> objects;  ///< By first address.
};

/// The nearest frame outside the CUDA runtime. A stack reads `pc<pc<...`, the nearest first.
gpu::Site site_of(std::string_view stack, const std::map<std::uint64_t, gpu::Site>& frames) {
  Scanner scanner{stack};
  for (auto pc = scanner.number<std::uint64_t>(); pc; pc = scanner.number<std::uint64_t>()) {
    scanner.take("<");
    const auto frame = frames.find(*pc);
    if (frame == frames.end() || frame->second.function.empty()) continue;
    const std::string& function = frame->second.function;
    if (!function.starts_with("cuda") && !function.starts_with("__cuda")) return frame->second;
  }
  return {};
}

Names read_names(const SnoopieSideFiles& side) {
  Names names;
  read_side_file(side.code_lines, "codeline_log", "code_line_index", [&](const Row& row) {
    if (row.text("file").empty()) return;
    const std::string directory{row.text("dir_path")};
    names.lines[row.number<std::int64_t>("code_line_index")] = {
        directory + (directory.empty() ? "" : "/") + std::string{row.text("file")},
        row.number<std::uint32_t>("code_linenum")};
  });
  std::map<std::uint64_t, gpu::Site> frames;
  read_side_file(side.allocation_sites, "mem_alloc_site_log", "func_name", [&](const Row& row) {
    frames[row.number<std::uint64_t>("pc")] = {std::string{row.text("file_name")},
                                               row.number<std::uint32_t>("line_no"),
                                               std::string{row.text("func_name")}};
  });
  std::map<std::int64_t, gpu::Object> by_id;
  read_side_file(side.data_objects, "data_object_log", "obj_id", [&](const Row& row) {
    by_id[row.number<std::int64_t>("obj_id")] = {.name = std::string{row.text("var_name")},
                                                 .site = site_of(row.text("call_stack"), frames)};
  });
  read_side_file(side.address_ranges, "address_range_log", "obj_id", [&](const Row& row) {
    const auto id = row.number<std::int64_t>("obj_id");
    gpu::Object object = by_id[id];
    if (object.name.empty()) object.name = "object " + std::to_string(id);
    object.memory = std::max<gpu::Memory>(row.number<std::int16_t>("dev_id"), gpu::kHostMemory);
    object.size = row.number<std::uint64_t>("size");
    names.objects[row.number<std::uint64_t>("offset")] = std::move(object);
  });
  return names;
}

class AccessSums {
 public:
  explicit AccessSums(Names names) : names_(std::move(names)) {}

  void add(const Row& row) {
    const auto memory = [&](std::string_view column) {
      return std::max<gpu::Memory>(row.number<std::int16_t>(column), gpu::kHostMemory);
    };
    gpu::Memory from = memory("running_dev_id");
    gpu::Memory to = memory("mem_dev_id");
    if (lower_case(row.text("op_code").substr(0, 2)) == "ld") std::swap(from, to);
    const auto start = row.number<std::uint64_t>("obj_offset");
    const auto object = names_.objects.find(start);
    const bool is_known = object != names_.objects.end();
    Key key{from, to, row.number<std::int64_t>("code_line_index"),
            row.number<std::uint32_t>("code_linenum"), is_known ? start : 0};
    // The pair's bytes still count when there is no room to tell where they came from.
    const bool has_room = sums_.size() < kMostSums || sums_.contains(key);
    if (!has_room) key = {from, to, -1, 0, 0};

    gpu::Transfers& sum = sums_[key];
    const auto bytes = row.number<std::uint64_t>("mem_range");
    sum.tally += {1, bytes};
    const std::uint64_t offset = row.number<std::uint64_t>("addr") - start;
    if (has_room && is_known && offset < object->second.size) {
      sum.cells.resize(gpu::kCells);
      sum.cells[offset / ((object->second.size - 1) / gpu::kCells + 1)] += bytes;
    }
  }

  gpu::Activity finish() {
    gpu::Activity activity{.source = gpu::Source::kSnoopie};
    for (auto& [key, sum] : sums_) {
      const auto& [from, to, index, line, start] = key;
      const auto site = names_.lines.find(index);
      sum.key = {from, to, gpu::Mechanism::kRemoteAccess,
                 site == names_.lines.end() ? gpu::Site{.line = line} : site->second,
                 names_.objects[start]};
      activity.transfers.push_back(std::move(sum));
    }
    return activity;
  }

 private:
  static constexpr std::size_t kMostSums = 1 << 15;
  /// The two ends, the line's index and number, and the object's first address.
  using Key = std::tuple<gpu::Memory, gpu::Memory, std::int64_t, std::uint32_t, std::uint64_t>;

  Names names_;
  std::map<Key, gpu::Transfers> sums_;
};

}  // namespace

bool is_snoopie_log(std::string_view head) {
  const std::string text = lower_case(plain_text(head.substr(0, 1024)));
  return text.find("op_code") != std::string::npos &&
         text.find("running_dev_id") != std::string::npos;
}

GpuFile read_snoopie_log(const NextChunk& next, const SnoopieSideFiles& side) {
  AccessSums sums{read_names(side)};
  for_each_row(next, "running_dev_id", [&](const Row& row) { sums.add(row); });
  GpuFile file = file_of(sums.finish());
  if (!side.code_lines)
    file.warnings.emplace_back("no codeline_log lies beside it, so lines have no file");
  if (!side.address_ranges)
    file.warnings.emplace_back("no address_range_log lies beside it, so there are no data objects");
  return file;
}

}  // namespace weft::formats
