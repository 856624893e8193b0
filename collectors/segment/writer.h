#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <string_view>

#include "collectors/segment/guest_descriptor.h"
#include "collectors/segment/layout.h"

namespace weft::segment {

/// Cuts what does not fit.
template <std::size_t kSize>
void set_text(Text<kSize>& field, std::string_view text) {
  field = {};
  std::copy_n(text.begin(), std::min(text.size(), kSize), field.begin());
}

/// A rank's side of a segment. The mapping lasts as long as the process, and only the pages that
/// hold records take memory. For one thread at a time.
class Writer {
 public:
  /// Returns the sealed memfd, which the caller owns, or -1.
  int create(Header first, std::uint32_t size) {
    // Passing this limit would raise SIGXFSZ, which ends the process.
    rlimit file_size{};
    if (::getrlimit(RLIMIT_FSIZE, &file_size) != 0 || file_size.rlim_cur < size) return -1;
    const int file = ::memfd_create("weft", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (file < 0) return -1;
    const bool sealed = ::ftruncate(file, size) == 0 &&
                        ::fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0;
    void* memory =
        sealed ? ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
    if (memory == MAP_FAILED) {
      ::close(file);
      return -1;
    }
    start_ = static_cast<std::byte*>(memory);
    size_ = size;
    first.magic = kMagic;
    first.version = kVersion;
    first.first_record = first.end = sizeof(Header);
    header() = first;
    return file;
  }

  /// From now on an empty file, whose descriptor this takes over, gets every change too, and so is
  /// whole whenever the process dies. weft-node could not read it instead: a file may shrink or
  /// hang.
  bool mirror_in(int file) {
    file_.adopt(file);
    void* memory = ::mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (memory == MAP_FAILED || !lengthen_file(header().end)) return false;
    mirror_ = static_cast<std::byte*>(memory);
    std::memcpy(mirror_, start_, header().end);
    return true;
  }

  bool is_mirrored() const { return mirror_ != nullptr; }

  /// Changes a live field.
  template <typename T>
  void set(T& field, T value) {
    store(field, value);
    if (mirror_ != nullptr) [[unlikely]]
      store(mirror_of(field), value);
  }

  void add(Tally& tally, std::uint64_t count, std::uint64_t bytes) {
    const auto copy = [sum = Tally{tally.count + count, tally.bytes + bytes}](Tally& to) {
      __atomic_store_n(&to.count, sum.count, __ATOMIC_RELAXED);
      __atomic_store_n(&to.bytes, sum.bytes, __ATOMIC_RELAXED);
    };
    const bool is_mirrored = mirror_ != nullptr;
    copy(tally);
    if (is_mirrored) [[unlikely]]
      copy(mirror_of(tally));
  }

  Header& header() const { return at<Header>(0); }

  template <typename Record>
  Record& at(Offset offset) const {
    return *reinterpret_cast<Record*>(start_ + offset);
  }

  /// Fills in the record's head and publishes it. Returns 0, and counts a drop, if it does not fit.
  template <typename Record>
  Offset append(Record record, std::span<const std::byte> tail = {}) {
    const Offset offset = header().end;
    const std::size_t size =
        (sizeof record + tail.size() + kAlignment - 1) / kAlignment * kAlignment;
    if (size > size_ - offset) {
      set(header().dropped, header().dropped + 1);
      return 0;
    }
    record.head = {Record::kKind, static_cast<std::uint32_t>(size)};
    std::memcpy(start_ + offset, &record, sizeof record);
    std::copy(tail.begin(), tail.end(), start_ + offset + sizeof record);
    if (mirror_ != nullptr && !lengthen_file(offset + size)) mirror_ = nullptr;
    if (mirror_ != nullptr) std::memcpy(mirror_ + offset, start_ + offset, size);
    set(header().end, static_cast<Offset>(offset + size));
    return offset;
  }

 private:
  template <typename T>
  T& mirror_of(T& field) const {
    return *reinterpret_cast<T*>(mirror_ + (reinterpret_cast<std::byte*>(&field) - start_));
  }

  /// By writing, so that a full disk is an error here and not SIGBUS at a later store.
  bool lengthen_file(std::size_t needed) {
    static constexpr std::array<char, 4096> kZeros{};
    for (; file_size_ < needed; file_size_ += kZeros.size()) {
      if (::pwrite(file_.get(), kZeros.data(), kZeros.size(), file_size_) != std::ssize(kZeros))
        return false;
    }
    return true;
  }

  std::byte* start_ = nullptr;
  std::byte* mirror_ = nullptr;
  std::uint32_t size_ = 0;
  std::uint32_t file_size_ = 0;
  GuestDescriptor file_;
};

}  // namespace weft::segment
