#pragma once

#include <cstddef>
#include <memory>
#include <utility>

namespace weft::reader {

/// Bytes of records that may be followed. Each user's allowance draws on the node's, so no user
/// can use up the node's memory or crowd out another. For one thread at a time.
class Allowance {
 public:
  explicit Allowance(std::size_t bytes, std::shared_ptr<Allowance> parent = {})
      : limit_(bytes), parent_(std::move(parent)) {}
  Allowance(const Allowance&) = delete;
  Allowance& operator=(const Allowance&) = delete;
  /// Returns what it drew.
  ~Allowance() {
    for (Allowance* above = parent_.get(); above != nullptr; above = above->parent_.get()) {
      above->drawn_ -= drawn_;
    }
  }

  /// All or nothing.
  bool draw(std::size_t bytes) {
    if (bytes > limit_ - drawn_ || (parent_ && !parent_->draw(bytes))) return false;
    drawn_ += bytes;
    return true;
  }

 private:
  std::size_t limit_;
  std::size_t drawn_ = 0;
  std::shared_ptr<Allowance> parent_;
};

}  // namespace weft::reader
