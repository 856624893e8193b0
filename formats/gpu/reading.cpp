#include "formats/gpu/reading.h"

#include "formats/format_error.h"
#include "formats/text_file.h"

namespace weft::formats {

bool stream_lines(const NextChunk& next,
                  const std::function<void(std::string_view, std::size_t)>& read) {
  constexpr std::size_t kLongestPending = 64 << 20;
  std::size_t lines = 0;
  const auto read_block = [&](std::string_view block) {
    for_each_line(block, [&](std::string_view line, std::size_t) { read(line, ++lines); });
  };
  std::string pending;
  for (std::string_view chunk = next(); !chunk.empty(); chunk = next()) {
    pending += chunk;
    if (pending.size() > kLongestPending) {
      throw FormatError(lines + 1, "it is longer than 64 MiB", "import plain text in UTF-8");
    }
    // UTF-16 cannot be cut at any byte that looks like a line's end, so it is read in one piece.
    if (pending.starts_with("\xff\xfe") || pending.starts_with("\xfe\xff")) continue;
    const std::size_t whole = pending.rfind('\n') + 1;
    if (whole == 0) continue;
    read_block(std::string_view{pending}.substr(0, whole));
    pending.erase(0, whole);
  }
  const std::string rest = plain_text(pending);
  if (!rest.empty()) read_block(rest);
  return rest.empty() || rest.ends_with('\n');
}

gpu::CommunicatorId communicator_named(std::string_view text) {
  std::uint64_t hash = 0xcbf2'9ce4'8422'2325;  // FNV-1a
  for (const unsigned char byte : text) hash = (hash ^ byte) * 0x100'0000'01b3;
  return hash;
}

GpuFile file_of(gpu::Activity activity, std::string host) {
  consolidate(activity);
  return {{{.host = std::move(host), .activity = std::move(activity)}}};
}

}  // namespace weft::formats
