#include "wire/bundle.h"

#include <fmt/core.h>
#include <zstd.h>

#include <algorithm>

#include "runtime/in_parallel.h"
#include "wire/codec.h"

namespace weft::wire {
namespace {

constexpr std::size_t kMostUnpackedBytes = std::size_t{24} << 20;

/// Huge if the frame does not tell.
std::size_t unpacked_size(std::string_view batch) {
  return ZSTD_getFrameContentSize(batch.data(), batch.size());
}

void require_bundle_size(const std::vector<std::string_view>& batches) {
  std::size_t room = kMostUnpackedBytes;
  for (const std::string_view batch : batches) {
    if (unpacked_size(batch) > room) {
      throw BadBatch(fmt::format("the batches of one request may unpack to {} bytes together",
                                 kMostUnpackedBytes));
    }
    room -= unpacked_size(batch);
  }
}

}  // namespace

bool Bundle::add(std::string_view batch) {
  const bool whole = ZSTD_findFrameCompressedSize(batch.data(), batch.size()) == batch.size();
  if (!whole || batches_ == kMostBatches ||
      unpacked_size(batch) > kMostUnpackedBytes - unpacked_bytes_)
    return false;
  if (batches_ == 1)
    bytes_.reserve(std::min(kMostUnpackedBytes, (kMostBatches + 1) * batch.size()));
  bytes_ += batch;
  unpacked_bytes_ += unpacked_size(batch);
  ++batches_;
  return true;
}

std::vector<std::string_view> batches_in(std::string_view body) {
  std::vector<std::string_view> batches;
  for (std::string_view rest = body; batches.empty() || !rest.empty();) {
    const std::size_t size = ZSTD_findFrameCompressedSize(rest.data(), rest.size());
    if (ZSTD_isError(size) != 0 || batches.size() == Bundle::kMostBatches) return {body};
    batches.push_back(rest.substr(0, size));
    rest.remove_prefix(size);
  }
  return batches;
}

std::vector<Batch> decode_all(std::string_view body) {
  const std::vector<std::string_view> packed = batches_in(body);
  std::vector<Batch> batches(packed.size());
  if (packed.size() > 1) require_bundle_size(packed);
  for_each_index(packed.size(), packed.size() > 1,
                 [&](std::size_t i) { batches[i] = decode(packed[i], packed.size()); });
  return batches;
}

}  // namespace weft::wire
