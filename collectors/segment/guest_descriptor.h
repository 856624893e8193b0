#pragma once

#include <sys/stat.h>
#include <unistd.h>

namespace weft::segment {

/// A descriptor inside someone else's program, which may close it and use its number again.
class GuestDescriptor {
 public:
  void adopt(int fd) {
    struct stat status{};
    fd_ = fd >= 0 && ::fstat(fd, &status) == 0 ? fd : -1;
    device_ = status.st_dev;
    inode_ = status.st_ino;
  }

  /// -1 unless the number still refers to what was adopted.
  int get() const {
    struct stat status{};
    const bool is_ours = fd_ >= 0 && ::fstat(fd_, &status) == 0 && status.st_dev == device_ &&
                         status.st_ino == inode_;
    return is_ours ? fd_ : -1;
  }

  void close() {
    if (const int fd = get(); fd >= 0) ::close(fd);
    fd_ = -1;
  }

 private:
  int fd_ = -1;
  dev_t device_ = 0;
  ino_t inode_ = 0;
};

}  // namespace weft::segment
