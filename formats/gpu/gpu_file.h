#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "model/gpu/picture.h"

// Readers of GPU tools' files. Each keeps only sums, so its memory does not grow with the file.
// They throw FormatError or BadGpuFile, and leave Activity::file and ::digest to the caller.

namespace weft::formats {

/// Gives the next part of a file, valid until the next call; empty at its end.
using NextChunk = std::function<std::string_view()>;

/// What is wrong with a file as a whole. It reads "cause; remedy".
class BadGpuFile : public std::runtime_error {
 public:
  BadGpuFile(const std::string& cause, const std::string& remedy)
      : std::runtime_error(cause + "; " + remedy) {}
};

struct GpuFile {
  std::vector<gpu::HostActivity> hosts;  ///< Never empty.
  std::vector<std::string> warnings;
};

/// The output of a job run with NCCL_DEBUG=INFO, of nccl-tests, or both.
bool is_nccl_output(std::string_view head);
GpuFile read_nccl_output(const NextChunk& next);

/// PyTorch's profiler writes these.
bool is_kineto_trace(std::string_view head);
GpuFile read_kineto_trace(const NextChunk& next);

/// What Snoopie writes beside its log. A file that is absent is an empty function.
struct SnoopieSideFiles {
  NextChunk code_lines;
  NextChunk address_ranges;
  NextChunk data_objects;
  NextChunk allocation_sites;
};

bool is_snoopie_log(std::string_view head);
GpuFile read_snoopie_log(const NextChunk& next, const SnoopieSideFiles& side);

/// From `nsys export --type sqlite`.
bool is_sqlite(std::string_view head);
GpuFile read_nsight_export(const std::string& path);

/// From `nvidia-smi topo -m`.
bool is_topology_matrix(std::string_view head);
GpuFile read_topology_matrix(const NextChunk& next);

}  // namespace weft::formats
