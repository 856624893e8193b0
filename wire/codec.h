#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

#include "model/records.h"

namespace weft::wire {

inline constexpr std::size_t kLargestPackedBatch = std::size_t{64} << 20;
inline constexpr std::size_t kLargestUnpackedBatch = std::size_t{256} << 20;

/// The bytes are not a batch, and never will be: there is no point in sending them again.
class BadBatch : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The batch uses a kind of record that only a later release knows. The sender should keep it.
class BatchFromNewerSender : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

std::string encode(const Batch& batch);

/// Trusts nothing in `bytes`. Text comes back as valid UTF-8 without NULs, cut at 512 bytes.
/// The `among` batches of one request share the memory that its records may take. Throws BadBatch
/// or BatchFromNewerSender.
Batch decode(std::string_view bytes, std::size_t among = 1);

}  // namespace weft::wire
