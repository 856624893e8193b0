#pragma once

// The InfiniBand libraries' headers, for this folder's source files only. OpenSM's constants are
// in network byte order; libibmad's, and the fields that it reads, are in the host's.

// clang-format off
#include <infiniband/umad.h>
#include <infiniband/mad.h>  // Before OpenSM's header, whose macros would break it.
#include <iba/ib_types.h>
// clang-format on

#undef IN
#undef OUT
#undef OPTIONAL

#include <cstdint>
#include <span>

namespace weft::fabric {

/// libibmad only reads the buffer, but does not say so.
inline std::uint32_t field(std::span<const std::uint8_t> bytes, MAD_FIELDS name) {
  return mad_get_field(const_cast<std::uint8_t*>(bytes.data()), 0, name);
}

inline std::uint64_t field64(std::span<const std::uint8_t> bytes, MAD_FIELDS name) {
  return mad_get_field64(const_cast<std::uint8_t*>(bytes.data()), 0, name);
}

}  // namespace weft::fabric
