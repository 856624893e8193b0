#include "collectors/gpu/nccl/names.h"

namespace weft::gpu_agent {

constinit Names names;

namespace {

/// `ncclBfloat16` has 16 bits. NCCL calls its uint8 `Unknown`.
std::uint8_t element_size(std::string_view type) {
  for (const char c : type) {
    if (c == '8') return 1;
    if (c == '1') return 2;
    if (c == '3') return 4;
    if (c == '6') return 8;
  }
  return 1;
}

}  // namespace

void Names::forget_addresses() {
  for (auto& slot : by_address_) slot.store(0, std::memory_order_relaxed);
}

std::uint8_t Names::index_of(std::string_view text) {
  const bool counts_a_share = text == "AllGather" || text == "ReduceScatter";
  Name name{.element_size = element_size(text),
            .counts_a_share = counts_a_share,
            .has_partner = !counts_a_share && text != "AllReduce",
            .becomes_sends = text == "AlltoAll" || text == "Gather" || text == "Scatter"};
  segment::set_text(name.text, text);
  const Exclusive exclusive{mutex_};
  for (std::size_t index = 1; index <= count_; ++index) {
    if (names_[index].text == name.text) return index;
  }
  if (count_ + 1 == names_.size()) return ledger.drop();
  names_[++count_] = name;
  return count_;
}

}  // namespace weft::gpu_agent
