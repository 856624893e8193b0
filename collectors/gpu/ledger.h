#pragma once

#include <pthread.h>

#include <atomic>
#include <bit>
#include <cerrno>
#include <cstring>
#include <type_traits>
#include <utility>

#include "collectors/gpu/records.h"
#include "collectors/segment/handover.h"
#include "collectors/segment/writer.h"

namespace weft::gpu_agent {

using namespace segment::gpu;
using segment::Offset;
using segment::Tally;

/// Holds a mutex, and leaves errno as the program had it. std::mutex would need the C++ runtime.
class Exclusive {
 public:
  explicit Exclusive(pthread_mutex_t& mutex) : mutex_(mutex) { ::pthread_mutex_lock(&mutex_); }
  Exclusive(const Exclusive&) = delete;
  Exclusive& operator=(const Exclusive&) = delete;
  ~Exclusive() {
    ::pthread_mutex_unlock(&mutex_);
    errno = errno_;
  }

 private:
  pthread_mutex_t& mutex_;
  int errno_ = errno;
};

inline void add(std::uint64_t& live, std::uint64_t more) {
  __atomic_fetch_add(&live, more, __ATOMIC_RELAXED);
}

inline void add(Tally& live, Tally more) {
  add(live.bytes, more.bytes);
  add(live.count, more.count);
}

inline std::uint64_t mix(std::uint64_t hash, std::uint64_t word) {
  hash = (hash ^ word) * 0x9e37'79b9'7f4a'7c15;
  return hash ^ hash >> 32;
}

/// An agent's segment, with its records by key. Any thread may use it once open() has returned
/// true. Finding a record takes no lock, and records stay where they are until the process ends.
class Ledger {
 public:
  static constexpr std::uint32_t kSize = 8 << 20;

  /// Only the first call does anything. `fallback_job` serves where the environment names no job.
  /// False if nothing is to be counted.
  bool open(const char* agent, const char* fallback_job);

  /// 0 if there is no room. `fill` completes a new record before anyone can see it.
  template <typename Record>
  Offset find_or_add(const typename Record::Key& key, auto fill) {
    const std::size_t start = home_of<Record>(key);
    if (const Offset found = probe<Record>(key, start).second) [[likely]] {
      return found;
    }
    return insert<Record>(key, start, fill);
  }

  template <typename Record>
  Offset find_or_add(const typename Record::Key& key) {
    return find_or_add<Record>(key, [](Record&) {});
  }

  template <typename Record>
  Record& at(Offset offset) const {
    return writer_.at<Record>(offset);
  }

  /// Counts something that had to be left out. Returns 0.
  Offset drop() const {
    add(header().dropped, 1);
    return 0;
  }

  /// Looks, once a second at most, for a weft-node that started late or again. It never waits.
  void keep_in_touch();
  /// Whether an exit now would be an orderly one.
  void set_finished(bool finished);

 private:
  static constexpr std::size_t kSlots = 1 << 17;

  segment::Header& header() const { return writer_.header(); }
  static void forget_in_child();

  template <typename Key>
  static std::uint64_t word_of(const Key& key, std::size_t index) {
    static_assert(std::has_unique_object_representations_v<Key> && sizeof key % 8 == 0);
    std::uint64_t word = 0;
    std::memcpy(&word, reinterpret_cast<const char*>(&key) + 8 * index, sizeof word);
    return word;
  }

  /// The words are mixed side by side, so that none waits for the one before.
  template <typename Record>
  static std::size_t home_of(const typename Record::Key& key) {
    auto sum = static_cast<std::uint64_t>(Record::kKind);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < sizeof key / 8; ++i)
      sum += std::rotl(mix(0, word_of(key, i)), static_cast<int>(9 * i));
    return mix(0, sum) % kSlots;
  }

  template <typename Key>
  static bool are_equal(const Key& a, const Key& b) {
    std::uint64_t difference = 0;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < sizeof a / 8; ++i) difference |= word_of(a, i) ^ word_of(b, i);
    return difference == 0;
  }

  /// The key's slot and its record, or else the free slot where it belongs and 0.
  template <typename Record>
  std::pair<std::size_t, Offset> probe(const typename Record::Key& key, std::size_t slot) const {
    for (;; slot = (slot + 1) % kSlots) {
      const Offset offset = slots_[slot].load(std::memory_order_acquire);
      if (offset == 0 || (at<segment::RecordHead>(offset).kind == Record::kKind &&
                          are_equal(at<Record>(offset).key, key))) {
        return {slot, offset};
      }
    }
  }

  template <typename Record>
  [[gnu::noinline]] Offset insert(typename Record::Key key, std::size_t start, auto fill) {
    if (is_full_.load(std::memory_order_relaxed)) return drop();
    Record record{.key = key};
    fill(record);
    const Exclusive exclusive{mutex_};
    const auto [slot, found] = probe<Record>(key, start);
    if (found != 0) return found;
    if (records_ == kSlots / 2 || header().end > kSize - sizeof(SiteRecord)) {
      is_full_.store(true, std::memory_order_relaxed);
      return drop();
    }
    ++records_;
    const Offset offset = writer_.append(record);
    slots_[slot].store(offset, std::memory_order_release);
    return offset;
  }

  enum class State : std::uint8_t { kUnopened, kOpen, kOff };

  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
  State state_ = State::kUnopened;
  segment::Writer writer_;
  segment::Handover handover_;
  std::size_t records_ = 0;
  std::atomic<bool> is_full_ = false;
  std::atomic<std::int64_t> last_touch_ = 0;  ///< In seconds.
  static inline std::array<std::atomic<Offset>, kSlots>
      slots_;  ///< Apart, to stay out of the file.
};

extern Ledger ledger;

/// Never null.
const char* environment(const char* name);
/// 0 if it is unset or no number.
std::uint32_t number_in_environment(const char* name);

}  // namespace weft::gpu_agent
