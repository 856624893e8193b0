#include "runtime/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <cstdlib>

#include "runtime/failure.h"

namespace weft {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void throw_errno(int number, std::string_view action, const fs::path& path) {
  throw std::system_error(number, std::generic_category(),
                          fmt::format("cannot {} {}", action, path.string()));
}

bool write_all(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(fd, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

}  // namespace

std::string read_file(const fs::path& path) {
  const FileDescriptor file{::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  if (!file) throw_errno(errno, "read", path);
  std::string contents;
  if (struct stat status{}; ::fstat(file.get(), &status) == 0) contents.reserve(status.st_size);
  std::array<char, 1 << 16> buffer;
  while (true) {
    const ssize_t count = ::read(file.get(), buffer.data(), buffer.size());
    if (count == 0) return contents;
    if (count < 0 && errno != EINTR) throw_errno(errno, "read", path);
    if (count > 0) contents.append(buffer.data(), static_cast<std::size_t>(count));
  }
}

void write_private_file(const fs::path& path, std::string_view contents, Durability durability) {
  std::string draft = path.string() + ".draft-XXXXXX";
  const FileDescriptor file{::mkostemp(draft.data(), O_CLOEXEC)};
  if (!file) throw_errno(errno, "write", path);
  const bool written = write_all(file.get(), contents) &&
                       (durability == Durability::kCached || ::fsync(file.get()) == 0) &&
                       ::rename(draft.c_str(), path.c_str()) == 0;
  if (!written) {
    const int cause = errno;
    ::unlink(draft.c_str());
    throw_errno(cause, "write", path);
  }
}

FileDescriptor claim_state_directory(const fs::path& directory, std::string_view program) {
  std::error_code error;
  fs::create_directories(directory, error);
  const fs::path path = directory / fmt::format("{}.lock", program);
  FileDescriptor lock{::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)};
  if (!lock) {
    throw Failure(fmt::format("cannot use the state directory {}: {}", directory.string(),
                              error ? error.message() : describe_errno(errno)),
                  "give --state-dir a directory that this user can write");
  }
  if (::flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    throw Failure(fmt::format("another {} is using {}", program, directory.string()),
                  "stop it, or give this one its own --state-dir");
  }
  return lock;
}

}  // namespace weft
