#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <string_view>

#include "collectors/segment/layout.h"

namespace weft::segment {

/// Cuts what does not fit.
template <std::size_t kSize>
void set_text(Text<kSize>& field, std::string_view text) {
  field = {};
  std::copy_n(text.begin(), std::min(text.size(), kSize), field.begin());
}

/// A rank's side of a segment. The mapping lasts as long as the process, and only the pages that
/// hold records take memory. One thread at a time may append.
class Writer {
 public:
  /// Returns the sealed memfd, which the caller owns, or -1.
  int create(const Identity& identity, std::uint32_t size) {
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
    header() = {.magic = kMagic,
                .version = kVersion,
                .first_record = sizeof(Header),
                .end = sizeof(Header),
                .identity = identity};
    return file;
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
      store(header().dropped, header().dropped + 1);
      return 0;
    }
    record.head = {Record::kKind, static_cast<std::uint32_t>(size)};
    std::memcpy(start_ + offset, &record, sizeof record);
    std::copy(tail.begin(), tail.end(), start_ + offset + sizeof record);
    store(header().end, static_cast<Offset>(offset + size));
    return offset;
  }

 private:
  std::byte* start_ = nullptr;
  std::uint32_t size_ = 0;
};

}  // namespace weft::segment
