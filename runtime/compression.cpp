#include "runtime/compression.h"

#include <fmt/core.h>
#include <zstd.h>

#include <memory>

namespace weft {

std::string compress(std::string_view bytes, int level) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context{ZSTD_createCCtx(),
                                                                                  ZSTD_freeCCtx};
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, level);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string frame(ZSTD_compressBound(bytes.size()), '\0');
  const std::size_t size =
      ZSTD_compress2(context.get(), frame.data(), frame.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) {
    throw std::runtime_error(fmt::format("cannot compress: {}", ZSTD_getErrorName(size)));
  }
  frame.resize(size);
  frame.shrink_to_fit();
  return frame;
}

std::string decompress(std::string_view frame, std::size_t limit) {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context{ZSTD_createDCtx(),
                                                                                  ZSTD_freeDCtx};
  const auto size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size == ZSTD_CONTENTSIZE_ERROR || size == ZSTD_CONTENTSIZE_UNKNOWN) {
    throw CorruptData("it is not a zstd frame that states its size");
  }
  if (size > limit) {
    throw CorruptData(fmt::format("it unpacks to {} bytes, and the limit is {}", size, limit));
  }
  std::string bytes(size, '\0');
  const std::size_t result =
      ZSTD_decompressDCtx(context.get(), bytes.data(), bytes.size(), frame.data(), frame.size());
  if (ZSTD_isError(result) != 0) {
    throw CorruptData(fmt::format("it cannot be unpacked: {}", ZSTD_getErrorName(result)));
  }
  bytes.resize(result);
  return bytes;
}

}  // namespace weft
