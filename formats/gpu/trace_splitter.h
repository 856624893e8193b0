#pragma once

#include "formats/gpu/gpu_file.h"

namespace weft::formats {

/// Cuts a trace in Chrome's JSON format into the text of each event, and of each other member of
/// the outer object as `"name": value`. Most events are of no interest, and cutting is many times
/// faster than parsing. A piece of more than 16 MiB is passed over. Throws BadGpuFile.
void split_trace(const NextChunk& next, const std::function<void(std::string_view)>& on_event,
                 const std::function<void(std::string_view)>& on_member);

}  // namespace weft::formats
