#include "web/json_lines.h"

#include <fcntl.h>
#include <unistd.h>

#include <boost/json/parse.hpp>
#include <cmath>

#include "runtime/files.h"

namespace weft::web {

std::size_t read_json_lines(const std::filesystem::path& file,
                            const std::function<void(const json::object&)>& visit) {
  if (!std::filesystem::exists(file)) return 0;
  const std::string contents = read_file(file);
  std::size_t first_damaged = 0;
  for (std::size_t start = 0, number = 1; start < contents.size(); ++number) {
    const std::size_t end = std::min(contents.find('\n', start), contents.size());
    const auto line = std::string_view{contents}.substr(start, end - start);
    start = end + 1;
    if (line.find_first_not_of(" \t\r") == std::string_view::npos) continue;
    try {
      visit(json::parse(line).as_object());
    } catch (const std::exception&) {
      if (first_damaged == 0) first_damaged = number;
    }
  }
  return first_damaged;
}

std::string text_in(const json::object& line, std::string_view field) {
  const json::value& value = line.at(field);
  return value.is_null() ? "" : std::string{value.as_string()};
}

std::optional<Time> time_in(const json::object& line, std::string_view field) {
  const json::value& value = line.at(field);
  if (value.is_null()) return std::nullopt;
  return from_unix_ms(std::llround(value.to_number<double>() * 1000));
}

void replace_for_good(const std::filesystem::path& file, std::string_view contents) {
  write_private_file(file, contents, Durability::kOnDisk);
  const FileDescriptor directory{::open(file.parent_path().c_str(), O_RDONLY | O_CLOEXEC)};
  if (directory) ::fsync(directory.get());
}

}  // namespace weft::web
