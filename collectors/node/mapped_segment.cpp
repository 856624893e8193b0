#include "collectors/node/mapped_segment.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "runtime/failure.h"

namespace weft::node {

MappedSegment::MappedSegment(int file) {
  // Reading raises SIGBUS if a file shrinks, or if it is made of huge pages and they run out.
  const int seals = ::fcntl(file, F_GET_SEALS);
  struct statfs filesystem{};
  struct stat status{};
  if (seals < 0 || (seals & F_SEAL_SHRINK) == 0 || ::fstatfs(file, &filesystem) != 0 ||
      filesystem.f_type != TMPFS_MAGIC || ::fstat(file, &status) != 0) {
    throw BadSegment("it is not a sealed memfd");
  }
  size_ = static_cast<std::size_t>(status.st_size);
  if (size_ < sizeof(segment::Header) || size_ > segment::kLargestSegment) {
    throw BadSegment(fmt::format("its size of {} bytes is not between {} and {}", size_,
                                 sizeof(segment::Header), segment::kLargestSegment));
  }
  start_ = ::mmap(nullptr, size_, PROT_READ, MAP_SHARED, file, 0);
  if (start_ == MAP_FAILED) throw BadSegment("it cannot be mapped: " + describe_errno(errno));
}

MappedSegment::~MappedSegment() { ::munmap(start_, size_); }

}  // namespace weft::node
