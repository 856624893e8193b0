#pragma once

#include <cstdint>

#include "formats/gpu/gpu_file.h"

// What the readers of GPU files share.

namespace weft::formats {

/// for_each_line() on a stream. Returns whether the last line has its end.
bool stream_lines(const NextChunk& next,
                  const std::function<void(std::string_view, std::size_t)>& read);

/// For a communicator whose own id a file does not give. The same text gives the same id.
gpu::CommunicatorId communicator_named(std::string_view text);

GpuFile file_of(gpu::Activity activity, std::string host = {});

}  // namespace weft::formats
