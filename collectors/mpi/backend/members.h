#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <span>

#include "collectors/segment/layout.h"

namespace weft::mpi {

/// A rank in MPI_COMM_WORLD, or kNoPeer.
using WorldRank = std::uint32_t;
/// MPI_PROC_NULL, or a process of another world.
inline constexpr WorldRank kNoPeer = ~WorldRank{0};

/// A group's world ranks in its own order, kept as runs: a row, a column or a copy of the world
/// takes a few bytes however large it is.
class Members {
 public:
  Members() = default;
  Members(const Members&) = delete;
  Members& operator=(const Members&) = delete;
  ~Members() {
    std::free(runs_);
    std::free(starts_);
  }

  /// False if there is no memory.
  bool append(WorldRank rank) {
    if (run_count_ == 0 || !extend(runs_[run_count_ - 1], rank)) {
      if (run_count_ == capacity_ && !grow()) return false;
      starts_[run_count_] = size_;
      runs_[run_count_++] = {rank, 1, rank == kNoPeer ? 0 : 1};
    }
    has_outsiders_ = has_outsiders_ || rank == kNoPeer;
    ++size_;
    return true;
  }

  int size() const { return size_; }
  bool has_outsiders() const { return has_outsiders_; }
  std::span<const segment::Run> runs() const { return {runs_, run_count_}; }

  WorldRank at(int position) const {
    if (position < 0 || position >= size_) return kNoPeer;
    if (run_count_ == 1) return runs_->first + runs_->stride * position;
    const auto index = std::upper_bound(starts_ + 1, starts_ + run_count_, position) - starts_ - 1;
    return runs_[index].first + runs_[index].stride * (position - starts_[index]);
  }

 private:
  static bool extend(segment::Run& run, WorldRank rank) {
    if ((run.first == kNoPeer) != (rank == kNoPeer)) return false;
    if (run.count == 1) run.stride = static_cast<std::int32_t>(rank - run.first);
    if (run.first + run.stride * run.count != rank) return false;
    ++run.count;
    return true;
  }

  bool grow() {
    const std::size_t capacity = 2 * capacity_ + 1;
    const auto resize = [&]<typename T>(T*& items) {
      void* moved = std::realloc(items, capacity * sizeof(T));
      if (moved != nullptr) items = static_cast<T*>(moved);
      return moved != nullptr;
    };
    if (!resize(runs_) || !resize(starts_)) return false;
    capacity_ = capacity;
    return true;
  }

  segment::Run* runs_ = nullptr;
  int* starts_ = nullptr;  ///< The position of each run's first member.
  std::size_t run_count_ = 0;
  std::size_t capacity_ = 0;
  int size_ = 0;
  bool has_outsiders_ = false;
};

}  // namespace weft::mpi
