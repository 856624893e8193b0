#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft::formats {

/// One run of a program of nccl-tests, such as broadcast_perf.
struct NcclTestsRun {
  struct Rank {
    std::string host;
    std::uint32_t pid = 0;
    std::int32_t gpu = 0;
    std::string model;
  };

  struct Timing {
    double seconds = 0;  ///< Of one call.
    double bytes_per_second = 0;
    double bus_bytes_per_second = 0;
  };

  struct Row {
    std::uint64_t bytes = 0;  ///< Sizes below one element show as 0, and so can repeat.
    std::optional<std::uint32_t> root;
    Timing out_of_place;
    std::optional<Timing> in_place;
  };

  /// NCCL's name, like `Broadcast`. Older releases do not print it, and it is then told from the
  /// columns and the bandwidths. Empty if those leave it open.
  std::string operation;
  std::vector<Rank> ranks;
  std::uint32_t iterations = 0;  ///< The timed calls behind each Timing.
  std::vector<Row> rows;
  std::optional<double> mean_bus_bytes_per_second;
};

/// Takes the output a line at a time, with NCCL's debug lines among and even inside its own.
class NcclTestsReader {
 public:
  /// Throws FormatError.
  void read(std::string_view line, std::size_t number);
  /// Empty if no run began. Throws FormatError if one is cut short.
  std::vector<NcclTestsRun> finish();

 private:
  void read_comment(std::string_view text);
  void read_cells(std::string_view text);
  void end_row();
  void end_run();

  std::vector<NcclTestsRun> runs_;
  bool open_ = false;
  std::string announced_;  ///< The next run's operation.
  std::vector<std::string> columns_;
  std::vector<std::string> cells_;  ///< Of a row that debug lines have interrupted.
  bool reduces_ = false;
  std::size_t line_ = 0;
};

/// Throws FormatError, also if there is no run.
std::vector<NcclTestsRun> read_nccl_tests(std::string_view text);

/// Where `host:pid:thread [gpu] NCCL INFO` or `NCCL WARN` begins in a line; npos if nowhere.
std::size_t find_nccl_debug(std::string_view line);

}  // namespace weft::formats
