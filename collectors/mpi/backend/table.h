#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <span>

namespace weft::mpi {

/// A hash table of plain values under keys other than 0. The standard containers would bring the
/// C++ runtime into the job, and throw when memory runs out. It has no destructor, because a
/// program may call MPI while it exits. For one thread at a time.
template <typename Value>
class Table {
 public:
  bool empty() const { return size_ == 0; }

  /// Good until the table next changes.
  Value* find(std::uint64_t key) const {
    if (empty()) return nullptr;
    Slot& slot = slots_[place(key)];
    return slot.key == 0 ? nullptr : &slot.value;
  }

  /// Adds or replaces. False if there is no memory.
  bool put(std::uint64_t key, const Value& value) {
    if (4 * size_ >= capacity_ && !grow()) return false;
    Slot& slot = slots_[place(key)];
    size_ += slot.key == 0 ? 1 : 0;
    slot = {key, value};
    return true;
  }

  /// False, leaving `value` alone, if the key is not there.
  bool take(std::uint64_t key, Value& value) {
    if (empty()) return false;
    std::size_t gap = place(key);
    if (slots_[gap].key == 0) return false;
    value = slots_[gap].value;
    // Entries that had to pass this one move back, so that no search ends at the gap too soon.
    for (std::size_t i = wrap(gap + 1); slots_[i].key != 0; i = wrap(i + 1)) {
      if (wrap(i - home(slots_[i].key)) >= wrap(i - gap)) {
        slots_[gap] = slots_[i];
        gap = i;
      }
    }
    slots_[gap].key = 0;
    --size_;
    return true;
  }

 private:
  struct Slot {
    std::uint64_t key;
    Value value;
  };

  std::size_t wrap(std::size_t index) const { return index & (capacity_ - 1); }
  std::size_t home(std::uint64_t key) const { return wrap(key * 0x9e37'79b9'7f4a'7c15 >> 32); }

  /// Where the key is, or else where it would go.
  std::size_t place(std::uint64_t key) const {
    std::size_t i = home(key);
    while (slots_[i].key != key && slots_[i].key != 0) i = wrap(i + 1);
    return i;
  }

  [[gnu::noinline]] bool grow() {
    const std::span<Slot> old{slots_, capacity_};
    const std::size_t capacity = old.empty() ? 256 : 2 * old.size();
    auto* slots = static_cast<Slot*>(std::calloc(capacity, sizeof(Slot)));
    if (slots == nullptr) return false;
    slots_ = slots;
    capacity_ = capacity;
    for (const Slot& slot : old) {
      if (slot.key != 0) slots_[place(slot.key)] = slot;
    }
    std::free(old.data());
    return true;
  }

  Slot* slots_ = nullptr;
  std::size_t capacity_ = 0;  ///< A power of two.
  std::size_t size_ = 0;
};

/// A Table for keys that come and go all the time. Most find their one place in front free, and
/// cost no search. What is taken under the key 0 means nothing.
template <typename Value>
class QuickTable {
 public:
  void put(std::uint64_t key, Value value) {
    Slot& slot = slot_of(key);
    if (slot.key == 0 && rest_.empty()) [[likely]] {
      slot = {key, value};
    } else {
      put_slowly(key, value);
    }
  }

  bool take(std::uint64_t key, Value& value) {
    Slot& slot = slot_of(key);
    if (slot.key == key) {
      value = slot.value;
      slot.key = 0;
      return true;
    }
    if (rest_.empty()) [[likely]]
      return false;
    const std::optional<Value> taken = take_slowly(key);
    if (taken) value = *taken;
    return taken.has_value();
  }

 private:
  struct Slot {
    std::uint64_t key;
    Value value;
  };

  Slot& slot_of(std::uint64_t key) { return front_[std::uint32_t(key) * 0x9e37'79b9 >> 22]; }

  [[gnu::noinline, gnu::cold]] void put_slowly(std::uint64_t key, Value value) {
    Slot& slot = slot_of(key);
    if (slot.key == key || (slot.key == 0 && rest_.find(key) == nullptr)) {
      slot = {key, value};
    } else {
      rest_.put(key, value);
    }
  }

  /// By value, so that the caller's may stay in a register.
  [[gnu::noinline, gnu::cold]] std::optional<Value> take_slowly(std::uint64_t key) {
    Value value{};
    return rest_.take(key, value) ? std::optional{value} : std::nullopt;
  }

  std::array<Slot, 1024> front_{};
  Table<Value> rest_;
};

}  // namespace weft::mpi
