#include "collectors/node/kernel_files.h"

#include <dirent.h>
#include <fcntl.h>

#include <algorithm>
#include <array>
#include <memory>

#include "runtime/file_descriptor.h"

namespace weft::node {

std::optional<std::string> read_kernel_file(const std::string& path, std::size_t most) {
  const FileDescriptor file{::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
  if (!file) return std::nullopt;
  std::string contents;
  std::array<char, 4096> buffer{};
  while (contents.size() < most) {
    const ssize_t size = ::read(file.get(), buffer.data(), buffer.size());
    if (size < 0) return std::nullopt;
    if (size == 0) break;
    contents.append(buffer.data(), static_cast<std::size_t>(size));
  }
  return contents;
}

std::vector<std::string> names_in(const std::string& directory) {
  const auto close = [](DIR* open) { ::closedir(open); };
  const std::unique_ptr<DIR, decltype(close)> listing{::opendir(directory.c_str()), close};
  std::vector<std::string> names;
  while (const dirent* entry = listing ? ::readdir(listing.get()) : nullptr) {
    if (entry->d_name[0] != '.') names.emplace_back(entry->d_name);
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace weft::node
