#pragma once

#include <optional>

#include "collectors/mpi/backend/call.h"

namespace weft::mpi {

/// A receive that has yet to complete.
struct Receive {
  Function posted_by;  ///< Gets the bytes when they arrive.
};

/// By request; use it under Exclusive.
inline constinit Table<Receive> receives;

/// Room for `count` items, on the stack if they are few. Null if there is no memory.
template <typename Item>
class Scratch {
 public:
  Scratch() {}  // NOLINT(modernize-use-equals-default): it leaves the items uninitialised.
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    if (heap_ != nullptr) std::free(heap_);
  }

  Item* reserve(std::size_t count) {
    if (count <= stack_.size()) return stack_.data();
    return heap_ = static_cast<Item*>(std::malloc(count * sizeof(Item)));
  }

 private:
  std::array<Item, 16> stack_;
  Item* heap_ = nullptr;
};

/// Follows the requests of one wait or test, to credit the receives that it completes. The library
/// overwrites their handles, and tells their sizes only if it is given statuses.
class Completion {
 public:
  /// Points `statuses` at its own if the caller ignores them.
  Completion(const Call& call, int count, const MPI_Request* requests, MPI_Status*& statuses,
             int status_count)
      : requests_(requests) {
    if (!call.is_counted() || count <= 0 || requests == nullptr) return;
    const Exclusive lock;
    if (receives.empty()) return;
    watched_ = watched_room_.reserve(count);
    MPI_Status* usable =
        statuses == MPI_STATUSES_IGNORE ? status_room_.reserve(status_count) : statuses;
    if (watched_ == nullptr || usable == nullptr) return;
    statuses = usable;
    statuses_ = usable;
    count_ = count;
    for (int i = 0; i < count; ++i) {
      watched_[i] = {.handle = requests[i], .is_claimed = false};
      // Another thread may be given the same handle the moment that this one completes.
      if (threaded) claim(watched_[i]);
    }
  }

  Completion(const Completion&) = delete;
  Completion& operator=(const Completion&) = delete;

  /// Puts back the receives that live on: unfinished, or persistent.
  ~Completion() {
    if (count_ == 0 || (!threaded && !failed_)) return;
    const Exclusive lock;
    for (int i = 0; i < count_; ++i) {
      const Watched& watched = watched_[i];
      const bool lives = requests_[i] == watched.handle;
      if (lives && watched.is_claimed) receives.put(key_of(watched.handle), watched.receive);
      if (!lives && !threaded) receives.take(key_of(watched.handle));
    }
  }

  /// Whether the call's results are to be passed to `completed`.
  bool succeeded(int result) {
    failed_ = result != MPI_SUCCESS;
    return count_ > 0 && !failed_;
  }

  /// `index` may be MPI_UNDEFINED.
  void completed(int index, int status_index) {
    if (index < 0 || index >= count_) return;
    Watched& watched = watched_[index];
    if (!threaded) {
      claim(watched);
      if (watched.is_claimed && requests_[index] == watched.handle) {
        receives.put(key_of(watched.handle), watched.receive);
      }
    }
    if (watched.is_claimed) {
      ledger.add_bytes(watched.receive.posted_by, arrived(statuses_[status_index]));
    }
  }

 private:
  struct Watched {
    MPI_Request handle;
    bool is_claimed;  ///< It is a receive, and has been taken out of the table.
    Receive receive;
  };

  static void claim(Watched& watched) {
    const auto receive = receives.take(key_of(watched.handle));
    watched.is_claimed = receive.has_value();
    if (receive) watched.receive = *receive;
  }

  const MPI_Request* requests_;
  const MPI_Status* statuses_ = nullptr;
  Watched* watched_ = nullptr;
  int count_ = 0;  ///< 0 if there is nothing to follow.
  bool failed_ = false;
  Scratch<Watched> watched_room_;
  Scratch<MPI_Status> status_room_;
};

}  // namespace weft::mpi
