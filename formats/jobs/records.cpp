#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "formats/jobs/fields.h"
#include "formats/jobs/forms.h"
#include "formats/scanner.h"
#include "formats/text_file.h"

// `scontrol show job`, with a record on one line or on many.

namespace weft::formats {
namespace {

constexpr auto kKeys = std::to_array<std::pair<std::string_view, std::string SlurmFields::*>>({
    {"JobId=", &SlurmFields::id},
    {"ArrayJobId=", &SlurmFields::array_id},
    {"ArrayTaskId=", &SlurmFields::array_task},
    {"HetJobId=", &SlurmFields::het_id},
    {"HetJobOffset=", &SlurmFields::het_offset},
    {"UserId=", &SlurmFields::user},
    {"Account=", &SlurmFields::account},
    {"JobState=", &SlurmFields::state},
    {"Restarts=", &SlurmFields::restarts},
    {"StartTime=", &SlurmFields::start},
    {"EndTime=", &SlurmFields::end},
    {"Partition=", &SlurmFields::partition},
    {"NodeList=", &SlurmFields::hosts},
});

bool begins_record(std::string_view line) {
  Scanner scanner{line};
  return scanner.take("JobId=") && scanner.number<std::uint32_t>();
}

/// Takes the name out of the record, since it may hold spaces and what looks like other keys.
std::string take_name(std::string& record) {
  constexpr std::string_view kKey = " JobName=";
  const auto key = record.find(kKey);
  if (key == std::string::npos) return {};
  const auto group = record.find(" GroupId=", key);
  const auto end = std::min(record.rfind(" UserId=", group), record.size());
  if (end < key) return {};
  std::string name = record.substr(key + kKey.size(), end - key - kKey.size());
  record.erase(key, end - key);
  name.erase(name.find_last_not_of(" \t") + 1);
  return name;
}

ListedJob job_in(std::string record) {
  SlurmFields fields{.name = take_name(record)};
  std::array<bool, kKeys.size()> seen{};
  for (Scanner scanner{record}; !scanner.rest().empty();) {
    const std::string_view word = scanner.word();
    for (std::size_t i = 0; i < kKeys.size(); ++i) {
      // The first counts: the commands and comments further on are the user's own words.
      if (word.starts_with(kKeys[i].first) && !std::exchange(seen[i], true)) {
        fields.*kKeys[i].second = word.substr(kKeys[i].first.size());
      }
    }
  }
  if (!seen.back()) throw BadRecord("the record ends before its NodeList");
  if (const auto open = fields.user.find('('); open != std::string::npos) {
    fields.uid = fields.user.substr(open + 1, fields.user.size() - open - 2);
    fields.user.resize(open);
  }
  return slurm_job(fields);
}

}  // namespace

bool holds_job_records(std::string_view text) {
  bool found = false;
  for_each_line(text.substr(0, 1 << 16),
                [&](std::string_view line, std::size_t) { found |= begins_record(line); });
  return found && text.find("JobState=") != std::string_view::npos;
}

JobListing read_job_records(std::string_view text) {
  JobListing listing;
  std::string record;
  std::size_t first_line = 0;
  const auto finish = [&] {
    if (record.empty()) return;
    add_record(listing, fmt::format("line {}", first_line),
               [&] { return job_in(std::exchange(record, {})); });
  };
  for_each_line(text, [&](std::string_view line, std::size_t number) {
    if (begins_record(line)) {
      finish();
      first_line = number;
    }
    if (first_line != 0) record.append(" ").append(Scanner{line}.rest());
  });
  finish();
  return listing;
}

}  // namespace weft::formats
