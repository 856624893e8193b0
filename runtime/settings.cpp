#include "runtime/settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <sstream>

#include "model/retention.h"
#include "model/time.h"
#include "runtime/failure.h"
#include "runtime/files.h"
#include "runtime/spelling.h"

namespace weft {
namespace {

using Shape = Settings::Entry::Shape;

template <typename Number>
std::optional<Number> number_in(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end() ? std::optional{number} : std::nullopt;
}

bool same(const Settings::Entry& a, const Settings::Entry& b) {
  return a.values == b.values &&
         std::ranges::equal(a.tables, b.tables, [](const Settings& one, const Settings& other) {
           return one.differences(other).empty();
         });
}

}  // namespace

const Settings::Entry* Settings::find(std::string_view key) const {
  const auto found = std::ranges::find(entries_, key, &Entry::key);
  return found == entries_.end() ? nullptr : &*found;
}

void Settings::set(Entry entry) {
  std::erase_if(entries_, [&](const Entry& held) { return held.key == entry.key; });
  entries_.push_back(std::move(entry));
}

void Settings::allow(const std::vector<std::string>& keys) const {
  for (const Entry& entry : entries_) {
    if (std::ranges::count(keys, entry.key) > 0) continue;
    throw Failure(
        fmt::format("{}: unknown setting '{:.80}'", entry.origin, entry.key),
        fmt::format("the nearest that can stand there is '{}'", nearest(entry.key, keys)));
  }
}

std::optional<std::string> Settings::text(std::string_view key) const {
  const Entry* entry = find(key);
  if (entry == nullptr) return std::nullopt;
  if (entry->shape != Shape::kValue) reject(key, fmt::format(R"(write it as {} = "VALUE")", key));
  return entry->values[0];
}

std::string Settings::required(std::string_view key) const {
  if (!has(key)) reject(key, "add it");
  return *text(key);
}

std::optional<std::string> Settings::choice(std::string_view key,
                                            const std::vector<std::string>& among) const {
  auto value = text(key);
  if (value && std::ranges::count(among, *value) == 0) {
    reject(key, fmt::format("give one of: {}", fmt::join(among, ", ")));
  }
  return value;
}

std::optional<bool> Settings::boolean(std::string_view key) const {
  const auto value = choice(key, {"true", "false"});
  return value ? std::optional{*value == "true"} : std::nullopt;
}

std::optional<std::int64_t> Settings::integer(std::string_view key, std::int64_t least,
                                              std::int64_t most) const {
  if (!has(key)) return std::nullopt;
  const auto value = number_in<std::int64_t>(*text(key));
  if (!value || *value < least || *value > most) {
    reject(key, fmt::format("give it a whole number from {} to {}", least, most));
  }
  return value;
}

std::optional<double> Settings::number(std::string_view key) const {
  if (!has(key)) return std::nullopt;
  const auto value = number_in<double>(*text(key));
  if (!value || !std::isfinite(*value)) reject(key, "give it a number such as 0.25");
  return value;
}

std::optional<Milliseconds> Settings::duration(std::string_view key, Milliseconds shortest) const {
  if (!has(key)) return std::nullopt;
  const auto value = parse_duration(*text(key));
  if (!value) reject(key, "give it a duration such as 30s, 15m or 7d");
  if (*value < shortest) {
    reject(key, fmt::format("give it a duration of {}s or more", Seconds{shortest}.count()));
  }
  return std::chrono::round<Milliseconds>(*value);
}

std::optional<std::uint64_t> Settings::size(std::string_view key) const {
  if (!has(key)) return std::nullopt;
  const auto value = parse_size(*text(key));
  if (!value) reject(key, "give it a size such as 500MB or 2TB");
  return value;
}

std::vector<std::string> Settings::list(std::string_view key) const {
  const Entry* entry = find(key);
  if (entry == nullptr) return {};
  if (entry->shape == Shape::kList) return entry->values;
  std::vector<std::string> items;
  std::istringstream commas{*text(key)};
  for (std::string item; std::getline(commas >> std::ws, item, ',');) {
    items.push_back(item.erase(item.find_last_not_of(" \t") + 1));
  }
  return items;
}

std::optional<std::string> Settings::contents(std::string_view key) const try {
  return has(key) ? std::optional{read_file(*text(key))} : std::nullopt;
} catch (const std::system_error& error) {
  blame(key, error.what());
}

std::map<std::string, std::string> Settings::pairs(std::string_view key) const {
  const Settings inner = table(key);
  std::map<std::string, std::string> all;
  for (const Entry& entry : inner.entries_) all[entry.key] = inner.required(entry.key);
  return all;
}

Settings Settings::table(std::string_view key) const {
  const Entry* entry = find(key);
  if (entry == nullptr) return {};
  if (entry->shape != Shape::kTable) reject(key, fmt::format("make it a table, as [{}]", key));
  return entry->tables[0];
}

std::vector<Settings> Settings::tables(std::string_view key) const {
  const Entry* entry = find(key);
  if (entry == nullptr) return {};
  if (!entry->values.empty()) reject(key, fmt::format("begin each with a line [[{}]]", key));
  return entry->tables;
}

void Settings::reject(std::string_view key, const std::string& remedy) const {
  const Entry* entry = find(key);
  if (entry == nullptr) {
    throw Failure(fmt::format("{}{}{} is not set", origin_, origin_.empty() ? "" : ": ", key),
                  remedy);
  }
  std::string value = entry->shape == Shape::kTable ? "a table" : "a list";
  if (entry->shape == Shape::kValue) value = fmt::format("'{:.80}'", entry->values[0]);
  throw Failure(fmt::format("{}: {} is {}", entry->origin, key, value), remedy);
}

void Settings::blame(std::string_view key, const std::string& cause) const {
  const Entry* entry = find(key);
  const std::string& origin = entry != nullptr ? entry->origin : origin_;
  throw Failure(fmt::format("{}{}{}", origin, origin.empty() ? "" : ": ", cause),
                fmt::format("check the setting {}", key));
}

std::vector<std::string> Settings::differences(const Settings& other) const {
  std::vector<std::string> keys;
  for (const Entry& entry : entries_) {
    const Entry* twin = other.find(entry.key);
    if (twin == nullptr || !same(entry, *twin)) keys.push_back(entry.key);
  }
  for (const Entry& entry : other.entries_) {
    if (!has(entry.key)) keys.push_back(entry.key);
  }
  return keys;
}

}  // namespace weft
