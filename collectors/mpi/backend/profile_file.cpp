#include "collectors/mpi/backend/profile_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cinttypes>
#include <climits>
#include <cstdio>
#include <cstring>

namespace weft::mpi {
namespace {

/// Other ranks are doing the same, so only what comes of it counts.
int open_directory(const char* directory) {
  std::array<char, PATH_MAX> path{};
  if (std::strlen(directory) >= path.size()) return -1;
  std::strcpy(path.data(), directory);
  constexpr int kFlags = O_PATH | O_DIRECTORY | O_CLOEXEC;
  if (const int existing = ::open(directory, kFlags); existing >= 0) return existing;
  for (char* slash = path.data(); (slash = std::strchr(slash + 1, '/')) != nullptr; *slash = '/') {
    *slash = '\0';
    ::mkdir(path.data(), 0777);
  }
  ::mkdir(directory, 0777);
  return ::open(directory, kFlags);
}

}  // namespace

int create_profile_file(const char* directory, const segment::Header& header) {
  const segment::Identity& identity = header.identity;
  std::array<char, NAME_MAX> name{};
  const int length =
      std::snprintf(name.data(), name.size(), "%.64s-%" PRIu32 "-%" PRId64 "-%d.weft",
                    identity.job.data(), identity.rank, identity.started_unix_ms, ::getpid());
  std::replace_if(
      name.begin(), name.begin() + length,
      [](unsigned char c) { return std::isalnum(c) == 0 && c != '-' && c != '.'; }, '_');
  if (name[0] == '.') name[0] = '_';
  const int parent = open_directory(directory);
  if (parent < 0) return -1;
  const int file = ::openat(parent, name.data(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  ::close(parent);
  return file;
}

}  // namespace weft::mpi
