#include <algorithm>
#include <array>
#include <map>

#include "formats/format_error.h"
#include "formats/gpu/reading.h"
#include "formats/scanner.h"
#include "formats/text_file.h"

namespace weft::formats {
namespace {

const std::string kRemedy = "import the whole output of `nvidia-smi topo -m`";

std::optional<std::uint16_t> number_after(std::string_view prefix, std::string_view word) {
  Scanner scanner{word};
  const auto number = scanner.take(prefix) ? scanner.number<std::uint16_t>() : std::nullopt;
  return scanner.rest().empty() ? number : std::nullopt;
}

bool is_path(std::string_view word) {
  constexpr std::array kPaths{"X", "SYS", "SOC", "NODE", "PHB", "PXB", "PIX", "C2C"};
  return std::ranges::count(kPaths, word) > 0 || number_after("NV", word);
}

bool is_heading(std::string_view line) {
  Scanner scanner{line};
  return scanner.word() == "GPU0" && scanner.rest().find("CPU Affinity") != std::string_view::npos;
}

class MatrixReader {
 public:
  void read(std::string_view line, std::size_t number) {
    line_ = number;
    Scanner scanner{line};
    if (is_heading(line)) {
      if (!names_.empty())
        throw FormatError(line_, "a second matrix begins", "import one at a time");
      while (!scanner.take("CPU Affinity") && !scanner.rest().empty())
        names_.emplace_back(scanner.word());
    } else if (rows_.size() < names_.size()) {
      if (!scanner.rest().empty()) read_row(scanner);
    } else if (const std::string_view word = scanner.word();
               word.starts_with("NIC") && word.ends_with(':')) {
      adapters_[std::string{word.substr(0, word.size() - 1)}] = scanner.word();
    }
  }

  gpu::Activity finish() const {
    if (names_.empty() || rows_.size() < names_.size()) {
      throw FormatError(line_, "the matrix is cut short", kRemedy);
    }
    gpu::Activity activity{.source = gpu::Source::kTopologyMatrix};
    for (std::size_t a = 0; a < names_.size(); ++a) {
      const auto gpu = number_after("GPU", names_[a]);
      if (!gpu) continue;
      activity.devices.push_back({*gpu});
      for (std::size_t b = a + 1; b < names_.size(); ++b) {
        activity.links.push_back({{name_of(a), name_of(b)}, rows_[a][b]});
      }
    }
    return activity;
  }

 private:
  void read_row(Scanner& scanner) {
    const std::string& name = names_[rows_.size()];
    if (scanner.word() != name)
      throw FormatError(line_, "the row of " + name + " is missing", kRemedy);
    auto& row = rows_.emplace_back();
    for (const std::string& column : names_) {
      if (!is_path(row.emplace_back(scanner.word()))) {
        throw FormatError(line_, "the row has no path to " + column, kRemedy);
      }
    }
  }

  std::string name_of(std::size_t column) const {
    if (const auto gpu = number_after("GPU", names_[column])) return "gpu" + std::to_string(*gpu);
    const auto adapter = adapters_.find(names_[column]);
    return adapter == adapters_.end() ? names_[column] : adapter->second;
  }

  std::size_t line_ = 0;
  std::vector<std::string> names_;
  std::vector<std::vector<std::string>> rows_;
  std::map<std::string, std::string> adapters_;  ///< From the legend: `NIC0` is `mlx5_0`.
};

}  // namespace

bool is_topology_matrix(std::string_view head) {
  bool found = false;
  for_each_line(head, [&](std::string_view line, std::size_t) { found |= is_heading(line); });
  return found;
}

GpuFile read_topology_matrix(const NextChunk& next) {
  MatrixReader reader;
  stream_lines(next, [&](std::string_view line, std::size_t number) { reader.read(line, number); });
  return file_of(reader.finish());
}

}  // namespace weft::formats
