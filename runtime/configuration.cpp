#include "runtime/configuration.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "runtime/command_line.h"
#include "runtime/failure.h"
#include "runtime/spelling.h"

namespace weft {
namespace {

using Entry = Settings::Entry;

const std::vector<std::string> kSections{"client", "collector", "node"};

std::string flag_of(std::string key) {
  std::ranges::replace(key, '_', '-');
  return "--" + key;
}

std::vector<std::string> keys_of(const CLI::App& app) {
  std::vector<std::string> keys;
  for (const CLI::Option* option : app.get_options()) {
    if (option == app.get_help_ptr() || option->get_lnames().empty()) continue;
    std::ranges::replace(keys.emplace_back(option->get_lnames()[0]), '-', '_');
  }
  return keys;
}

/// Null if it is unset or empty.
const char* variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr && *value != '\0' ? value : nullptr;
}

/// A host without weftd has no other program that would notice `[nodes]`.
void refuse_misspelt_sections(const Settings& file) {
  for (const Entry& entry : file.entries()) {
    const std::string& meant = nearest(entry.key, kSections);
    if (entry.shape == Entry::Shape::kTable && meant != entry.key &&
        edit_distance(entry.key, meant) <= 2) {
      Settings{"", {entry}}.allow(kSections);
    }
  }
}

Settings client_section(const Settings& file) {
  CLI::App client;
  std::string url;
  std::filesystem::path token_file;
  add_server_options(client, url, token_file);
  refuse_misspelt_sections(file);
  Settings section = file.table("client");
  section.allow(keys_of(client));
  return section;
}

/// A line that is added at the end of the file lands in its last section.
void refuse_strays(const Settings& section, const std::vector<std::string>& top_keys) {
  for (const Entry& entry : section.entries()) {
    const bool everyones = entry.key == "state_dir" || entry.key == "log_level";
    if (!everyones && entry.tables.empty() && std::ranges::count(top_keys, entry.key) > 0) {
      throw Failure(fmt::format("{}: {} is a setting of weftd", entry.origin, entry.key),
                    "move it above the first line in [brackets]");
    }
    for (const Settings& inner : entry.tables) refuse_strays(inner, top_keys);
  }
}

void fill_options(CLI::App& app, const Settings& settings) {
  for (const Entry& entry : settings.entries()) {
    CLI::Option* option = app.get_option_no_throw(flag_of(entry.key));
    if (option == nullptr || option->count() > 0) continue;
    const bool is_flag = option->get_expected_max() == 0;
    try {
      option->add_result(is_flag ? fmt::to_string(*settings.boolean(entry.key))
                                 : settings.required(entry.key));
      option->run_callback();
    } catch (const CLI::ConversionError&) {
      settings.reject(entry.key, "give it a whole number");
    } catch (const CLI::Error& error) {
      const std::string_view cause = error.what();
      const std::string name = flag_of(entry.key) + ": ";
      settings.blame(entry.key,
                     std::string{cause.substr(cause.starts_with(name) ? name.size() : 0)});
    }
  }
}

}  // namespace

Configuration::Configuration(CLI::App& app, Place place) : app_(app), place_(std::move(place)) {
  std::ranges::copy(keys_of(app), std::back_inserter(keys_));
  app.add_option(
         "--config", file_,
         fmt::format("Such as {}; flags, and then variables such as {}_STATE_DIR, come first",
                     kUsualConfigFile, place_.prefix))
      ->type_name("FILE")
      ->envname("WEFT_CONFIG");
  app.add_flag("--check-config", only_checking_, "Check the settings, and do nothing else");
}

std::vector<Entry> Configuration::overrides() const {
  std::vector<Entry> entries;
  for (const std::string& key : keys_) {
    const CLI::Option* option = app_.get_option(flag_of(key));
    std::string name = place_.prefix + '_' + key;
    std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::toupper(c); });
    if (option->count() > 0) {
      entries.push_back({.key = key, .origin = flag_of(key), .values = {option->results().back()}});
    } else if (const char* value = variable(name)) {
      entries.push_back({.key = key, .origin = name, .values = {value}});
    }
  }
  return entries;
}

Settings Configuration::own_part(const Settings& file) const {
  std::vector<std::string> allowed = keys_;
  std::ranges::copy(place_.tables, std::back_inserter(allowed));
  if (place_.section.empty()) {
    for (const std::string& section : kSections) refuse_strays(file.table(section), allowed);
    std::ranges::copy(kSections, std::back_inserter(allowed));
    file.allow(allowed);
    std::vector<Entry> own = file.entries();
    std::erase_if(own, [](const Entry& one) { return std::ranges::count(kSections, one.key) > 0; });
    return {"", std::move(own)};
  }

  Settings own = client_section(file);
  const Settings section = file.table(place_.section);
  for (const Entry& entry : section.entries()) {
    if (entry.shape == Entry::Shape::kTable && !place_.instance.empty()) {
      entry.tables[0].allow(allowed);
    } else {
      own.set(entry);
    }
  }
  own.allow(allowed);
  if (place_.instance.empty()) return own;
  std::string name = own.text(place_.instance)
                         .value_or(app_.get_option(flag_of(place_.instance))->get_default_str());
  name = Settings{"", *overrides_}.text(place_.instance).value_or(name);
  for (const Entry& entry : section.entries()) {
    if (entry.key != name || entry.shape != Entry::Shape::kTable) continue;
    for (const Entry& inner : entry.tables[0].entries()) own.set(inner);
  }
  return own;
}

Settings Configuration::load() {
  // Once, because after apply() the options no longer tell which of them had a flag.
  if (!overrides_) overrides_ = overrides();
  Settings settings{"", own_part(file_.empty() ? Settings{} : Settings::read(file_)).entries()};
  for (const Entry& entry : *overrides_) settings.set(entry);
  return settings;
}

void Configuration::apply(const Settings& settings) { fill_options(app_, settings); }

int Configuration::report_check() const {
  fmt::print(
      "The settings of {} are in order{}\n", app_.get_name(),
      file_.empty() ? ", but no file was read; name one with --config." : " in " + file_ + '.');
  return 0;
}

void apply_client_section(CLI::App& app) {
  const char* named = variable("WEFT_CONFIG");
  if (named == nullptr && ::access(kUsualConfigFile, R_OK) != 0) return;
  fill_options(app, client_section(Settings::read(named != nullptr ? named : kUsualConfigFile)));
}

}  // namespace weft
