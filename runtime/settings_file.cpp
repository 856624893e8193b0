#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>

#include "runtime/failure.h"
#include "runtime/files.h"
#include "runtime/settings.h"

namespace weft {
namespace {

using Shape = Settings::Entry::Shape;

std::string place(const std::string& file, const toml::source_region& source) {
  return fmt::format("{}, line {}", file, source.begin.line);
}

std::string text_of(const toml::node& value, const std::string& origin) {
  if (const auto* text = value.as_string()) return text->get();
  if (const auto* whole = value.as_integer()) return fmt::to_string(whole->get());
  if (const auto* real = value.as_floating_point()) return fmt::to_string(real->get());
  if (const auto* truth = value.as_boolean()) return fmt::to_string(truth->get());
  throw Failure(origin + ": no setting takes such a value", "give text in quotes, or a number");
}

Settings settings_in(const toml::table& table, const std::string& file, std::string origin) {
  // In the file's order, so that the first mistake is the one that is reported.
  std::multimap<toml::source_index, Settings::Entry> by_line;
  for (const auto& [key, value] : table) {
    Settings::Entry entry{std::string{key.str()}, place(file, key.source())};
    if (const auto* inner = value.as_table()) {
      entry.shape = Shape::kTable;
      entry.tables.push_back(settings_in(*inner, file, entry.origin));
    } else if (value.is_array_of_tables()) {
      entry.shape = Shape::kTables;
      for (const toml::node& item : *value.as_array()) {
        entry.tables.push_back(settings_in(*item.as_table(), file, place(file, item.source())));
      }
    } else if (const auto* items = value.as_array()) {
      entry.shape = Shape::kList;
      for (const toml::node& item : *items) entry.values.push_back(text_of(item, entry.origin));
    } else {
      entry.values.push_back(text_of(value, entry.origin));
    }
    by_line.emplace(key.source().begin.line, std::move(entry));
  }
  std::vector<Settings::Entry> entries;
  entries.reserve(by_line.size());
  for (auto& [line, entry] : by_line) entries.push_back(std::move(entry));
  return {std::move(origin), std::move(entries)};
}

std::string remedy_for(std::string_view complaint) {
  const auto says = [&](const char* words) { return complaint.find(words) != complaint.npos; };
  if (says("utf-8")) return "save the file as UTF-8";
  if (says("redefine")) return "keep one of the two";
  if (says("escape")) return "put text that has backslashes in 'single quotes'";
  return R"(write each setting as key = "value", and begin a comment with #)";
}

}  // namespace

Settings Settings::read(const std::filesystem::path& toml_file) try {
  const std::string text = read_file(toml_file);
  if (text.find('\0') != std::string::npos) {
    throw Failure(toml_file.string() + " is UTF-16, or is not text", "save the file as UTF-8");
  }
  return settings_in(toml::parse(text), toml_file, toml_file);
} catch (const std::system_error& error) {
  throw Failure(error.what(), "give --config or WEFT_CONFIG a TOML file");
} catch (const toml::parse_error& error) {
  throw Failure(fmt::format("{}: {}", place(toml_file, error.source()), error.description()),
                remedy_for(error.description()));
}

}  // namespace weft
