#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "model/records.h"

// Several batches in one request, one after another. They are committed together or not at all,
// which takes far less work than one by one.

namespace weft::wire {

class Bundle {
 public:
  /// More gain nothing, for they no longer fit in the processor's cache.
  static constexpr std::size_t kMostBatches = 12;

  /// False, and nothing is added, if the batch is torn or would make the bundle too large.
  bool add(std::string_view batch);

  std::string take() && { return std::move(bytes_); }

 private:
  std::string bytes_;
  std::size_t batches_ = 0;
  std::size_t unpacked_bytes_ = 0;
};

/// A body that is not a run of whole batches comes back in one piece.
std::vector<std::string_view> batches_in(std::string_view body);

/// One batch or a bundle. Throws as decode() does.
std::vector<Batch> decode_all(std::string_view body);

}  // namespace weft::wire
