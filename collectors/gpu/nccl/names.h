#pragma once

#include <bit>

#include "collectors/gpu/ledger.h"

namespace weft::gpu_agent {

/// NCCL's name for an operation, a type, an algorithm or a protocol, and what follows from it.
struct Name {
  segment::Text<16> text;
  std::uint8_t element_size;  ///< Of a type.
  bool counts_a_share;        ///< The operation's count is of one rank's part of the buffer.
  bool has_partner;           ///< A root or a peer.
  bool becomes_sends;         ///< NCCL carries it out as sends, which are counted with their peers.
};

/// Finds a name by its address, since NCCL's are literals: reading them took half of an event's
/// time. Any thread may use it.
class Names {
 public:
  /// The text may be null.
  const Name& operator[](const char* text) {
    const auto address = std::bit_cast<std::uint64_t>(text);
    std::atomic<std::uint64_t>& slot = by_address_[mix(0, address) % by_address_.size()];
    const std::uint64_t entry = slot.load(std::memory_order_acquire);
    if (entry >> 8 == address && entry != 0) [[likely]] {
      return names_[entry & 0xff];
    }
    const std::uint8_t index = index_of(text == nullptr ? "" : text);
    slot.store(address << 8 | index, std::memory_order_release);
    return names_[index];
  }

  /// For when NCCL may have been loaded anew.
  void forget_addresses();

 private:
  std::uint8_t index_of(std::string_view text);

  std::array<std::atomic<std::uint64_t>, 1024> by_address_{};  ///< The address, then an index.
  std::array<Name, 256> names_{};  ///< The first stands for all that find no room.
  std::size_t count_ = 0;          ///< Of the others.
  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
};

extern Names names;

}  // namespace weft::gpu_agent
