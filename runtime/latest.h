#pragma once

#include <mutex>
#include <utility>

namespace weft {

/// A small value that one thread replaces while others take copies.
template <typename Value>
class Latest {
 public:
  explicit Latest(Value value) : value_(std::move(value)) {}

  Value get() const {
    const std::lock_guard lock{mutex_};
    return value_;
  }

  void set(Value value) {
    const std::lock_guard lock{mutex_};
    value_ = std::move(value);
  }

 private:
  mutable std::mutex mutex_;
  Value value_;
};

}  // namespace weft
