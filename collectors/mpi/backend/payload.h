#pragma once

#include <atomic>

#include "collectors/mpi/backend/library.h"

// How many bytes a call's arguments or a status stand for.

namespace weft::mpi {

/// Bytes, or kNoPayload. An optional would go through memory, at several nanoseconds a call.
using Payload = Bytes;
inline constexpr Payload kNoPayload = ~Bytes{0};

/// Remembers the sizes of predefined types, whose handles are never used again for another. Any
/// thread may use it.
class TypeSizes {
 public:
  Bytes of(Type type) {
    const Bytes size = remembered(type);
    return size != 0 ? size : ask_library(type);
  }

  /// 0 unless the type is predefined and has been asked about.
  Bytes remembered(Type type) {
    const std::uint64_t entry = place_of(type).load(std::memory_order_relaxed);
    return entry >> 8 == key_of(type) && (entry & kDerived) != kDerived ? entry & kDerived : 0;
  }

 private:
  static constexpr std::uint64_t kDerived = 0xff;

  std::atomic<std::uint64_t>& place_of(Type type) {
    return entries_[key_of(type) * 0x9e37'79b9'7f4a'7c15 >> 58];
  }
  [[gnu::noinline]] Bytes ask_library(Type type);

  /// A handle, and in the low byte its size or kDerived.
  std::array<std::atomic<std::uint64_t>, 64> entries_{};
};

inline constinit TypeSizes type_sizes;

/// The type of an empty message may be null, and is not looked at.
inline Bytes payload(Count count, Type type) {
  return count <= 0 ? 0 : static_cast<Bytes>(count) * type_sizes.of(type);
}

// These read fields that are part of each family's binary interface. MPI_Get_count would need the
// receive's datatype, which may have been freed by the time that it completes.
#ifdef OPEN_MPI
inline Bytes transferred(const MPI_Status& status) { return status._ucount; }
inline bool was_cancelled(const MPI_Status& status) { return status._cancelled != 0; }
#else
inline Bytes transferred(const MPI_Status& status) {
  const Bytes high = static_cast<std::uint32_t>(status.count_hi_and_cancelled) >> 1;
  return high << 32 | static_cast<std::uint32_t>(status.count_lo);
}
inline bool was_cancelled(const MPI_Status& status) {
  return (status.count_hi_and_cancelled & 1) != 0;
}
#endif

/// False if the receive was cancelled, or from MPI_PROC_NULL, or its request was inactive.
inline bool has_message(const MPI_Status& status) {
  return status.MPI_SOURCE >= 0 && !was_cancelled(status);
}

inline Payload arrived(const MPI_Status& status) {
  return has_message(status) ? transferred(status) : kNoPayload;
}

/// The counts of a v or w collective, in either width.
class Counts {
 public:
  Counts(const int* counts) : narrow_(counts) {}
  Counts(const MPI_Count* counts) : wide_(counts) {}

  Count operator[](int index) const { return wide_ != nullptr ? wide_[index] : narrow_[index]; }

  Count sum(int size) const {
    Count total = 0;
    for (int i = 0; i < size; ++i) total += (*this)[i];
    return total;
  }

 private:
  const int* narrow_ = nullptr;
  const MPI_Count* wide_ = nullptr;
};

}  // namespace weft::mpi
