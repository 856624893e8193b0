#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "formats/format_error.h"
#include "formats/jobs/fields.h"
#include "formats/jobs/forms.h"
#include "formats/jobs/table_layout.h"
#include "model/text.h"

// The tables of sacct and squeue, which are read by their headings.

namespace weft::formats {
namespace {

using Field = std::string SlurmFields::*;
using Lines = std::vector<std::string_view>;

constexpr const char* kRemedy =
    "save it with: sacct --parsable2 --duplicates --format "
    "Cluster,JobID,JobIDRaw,User,UID,Account,Partition,State,Start,End,NodeList,JobName";

/// By key_of() the heading.
constexpr auto kFields = std::to_array<std::pair<std::string_view, Field>>({
    {"jobid", &SlurmFields::id},
    {"jobid", &SlurmFields::other_id},
    {"jobidraw", &SlurmFields::other_id},
    {"arrayjobid", &SlurmFields::array_id},
    {"arraytaskid", &SlurmFields::array_task},
    {"hetjobid", &SlurmFields::het_id},
    {"hetjoboffset", &SlurmFields::het_offset},
    {"cluster", &SlurmFields::cluster},
    {"restarts", &SlurmFields::restarts},
    {"restartcount", &SlurmFields::restarts},
    {"jobname", &SlurmFields::name},
    {"name", &SlurmFields::name},
    {"user", &SlurmFields::user},
    {"uid", &SlurmFields::uid},
    {"account", &SlurmFields::account},
    {"partition", &SlurmFields::partition},
    {"nodelist", &SlurmFields::hosts},
    {"nodelistreason", &SlurmFields::hosts},
    {"state", &SlurmFields::state},
    {"st", &SlurmFields::state},
    {"start", &SlurmFields::start},
    {"starttime", &SlurmFields::start},
    {"end", &SlurmFields::end},
    {"endtime", &SlurmFields::end},
    {"elapsed", &SlurmFields::elapsed},
    {"elapsedraw", &SlurmFields::elapsed},
});

/// Columns that hold people's own words, and so perhaps the delimiter, which Slurm never escapes.
constexpr auto kFreeText = std::to_array<std::string_view>(
    {"constraints", "features", "submitline", "command", "comment", "admincomment", "systemcomment",
     "extra", "workdir", "nodelistreason", "jobname", "name"});

/// `START_TIME` and `StartTime` are both `starttime`.
std::string key_of(std::string_view heading) {
  std::string key;
  for (const unsigned char c : heading) {
    if (std::isalnum(c) != 0) key += static_cast<char>(std::tolower(c));
  }
  return key;
}

Lines lines_of(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
  }
  return lines;
}

class Table {
 public:
  Table(TableLayout layout, std::string_view header)
      : layout_(std::move(layout)), header_(header), keys_(layout_.split(header)) {
    for (std::string& key : keys_) key = key_of(key);
    for (const auto& [key, field] : kFields) {
      for (std::size_t at = 0; at < keys_.size() && !has(field); ++at) {
        const bool is_taken = std::ranges::count(columns_, at, &Column::at) > 0;
        if (keys_[at] == key && !is_taken) columns_.push_back({field, at});
      }
    }
  }

  /// A terminal's log also has the command, which may name the same columns.
  bool is_about_jobs() const {
    const bool is_command =
        header_.find("sacct ") != std::string::npos || header_.find("squeue ") != std::string::npos;
    return (has(&SlurmFields::id) || has(&SlurmFields::other_id)) && columns_.size() > 1 &&
           !is_command;
  }

  JobListing read(const Lines& lines, std::size_t header_at) const {
    require(has(&SlurmFields::state), "State", header_at);
    require(has(&SlurmFields::start), "Start", header_at);
    require(has(&SlurmFields::end) || has(&SlurmFields::elapsed), "End", header_at);
    require(has(&SlurmFields::hosts), "NodeList", header_at);
    JobListing listing;
    for (std::size_t at = header_at + (layout_.has_rule() ? 2 : 1); at < lines.size(); ++at) {
      const bool is_filler = key_of(lines[at].substr(0, 4096)).empty() || lines[at] == header_;
      if (is_filler) continue;
      const std::string place = fmt::format("line {}", at + 1);
      add_record(listing, place, [&] { return read_row(lines, at); });
    }
    return listing;
  }

 private:
  struct Column {
    Field field;
    std::size_t at;
  };

  static void require(bool is_there, std::string_view heading, std::size_t header_at) {
    if (is_there) return;
    throw FormatError(header_at + 1, fmt::format("the table has no {} column", heading), kRemedy);
  }

  bool has(Field field) const { return std::ranges::count(columns_, field, &Column::field) > 0; }

  /// A cell may hold line breaks. Leaves `at` on the row's last line, unless it throws.
  ListedJob read_row(const Lines& lines, std::size_t& at) const {
    constexpr std::size_t kMostLines = 1000;
    std::string row{lines[at]};
    Cells cells = layout_.split(row);
    const std::size_t own_cells = cells.size();
    std::size_t last = at;
    while (cells.size() < keys_.size() && !layout_.delimiter().empty() &&
           last + 1 < std::min(lines.size(), at + kMostLines)) {
      const bool adds_cells = lines[last + 1].find(layout_.delimiter()) != std::string_view::npos;
      // A line that is a whole row cannot be the rest of this one.
      if (adds_cells && layout_.split(lines[last + 1]).size() >= keys_.size()) break;
      row.append("\n").append(lines[++last]);
      if (adds_cells) cells = layout_.split(row);
    }
    if (cells.size() < keys_.size()) {
      throw BadRecord(
          fmt::format("the row has {} of the header's {} fields", own_cells, keys_.size()));
    }
    ListedJob job = cells.size() == keys_.size() ? job_in(cells) : job_in_longer(cells);
    at = last;
    return job;
  }

  ListedJob job_in(const Cells& cells) const {
    SlurmFields fields;
    for (const auto& [field, at] : columns_) fields.*field = valid_text(cells[at]);
    return slurm_job(fields);
  }

  /// The surplus belongs to the free text with which the rest of the row makes sense.
  ListedJob job_in_longer(const Cells& cells) const {
    const std::size_t surplus = cells.size() - keys_.size();
    const std::string glue = layout_.delimiter().empty() ? " " : layout_.delimiter();
    std::vector<ListedJob> readings;
    for (const std::string_view key : kFreeText) {
      const auto at = static_cast<std::size_t>(std::ranges::find(keys_, key) - keys_.begin());
      if (at == keys_.size()) continue;
      Cells joined;
      for (std::size_t i = 0; i < cells.size(); ++i) {
        if (i <= at || i > at + surplus) {
          joined.push_back(cells[i]);
        } else {
          joined.back() += glue + cells[i];
        }
      }
      try {
        readings.push_back(job_in(joined));
      } catch (const BadRecord&) {
        continue;
      }
    }
    const auto differ = [](const ListedJob& a, const ListedJob& b) {
      return std::tie(a.id, a.cluster, a.user, a.hosts, a.start, a.end) !=
             std::tie(b.id, b.cluster, b.user, b.hosts, b.start, b.end);
    };
    if (!readings.empty() && std::ranges::adjacent_find(readings, differ) == readings.end()) {
      return readings.front();
    }
    throw BadRecord(fmt::format("the row has {} fields and the header {}; give sacct a --delimiter",
                                cells.size(), keys_.size()));
  }

  TableLayout layout_;
  std::string header_;
  Cells keys_;
  std::vector<Column> columns_;
};

/// Prompts and banners may come before the header.
std::optional<std::pair<Table, std::size_t>> find_header(const Lines& lines) {
  constexpr std::size_t kFurthest = 200;
  for (std::size_t at = 0; at < std::min(lines.size(), kFurthest); ++at) {
    if (key_of(lines[at]).find("jobid") == std::string::npos) continue;
    Table table{TableLayout::of(lines[at], at + 1 < lines.size() ? lines[at + 1] : ""), lines[at]};
    if (table.is_about_jobs()) return std::pair{std::move(table), at};
  }
  return std::nullopt;
}

/// A first line with a state and a time among its fields.
bool looks_like_row(std::string_view line) {
  constexpr std::string_view kCapitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ_";
  bool has_state = false;
  for (auto at = line.find_first_of(kCapitals); at != std::string_view::npos;) {
    const auto end = line.find_first_not_of(kCapitals, at);
    const std::string_view word = line.substr(at, end - at);
    has_state |= word.size() > 4 && !slurm_state(word).empty();
    at = line.find_first_of(kCapitals, end);
  }
  constexpr std::string_view kTime = "0000-00-00T00:00:00";
  const auto fits = [](char c, char shape) {
    return shape == '0' ? c >= '0' && c <= '9' : c == shape;
  };
  return has_state && !std::ranges::search(line, kTime, fits).empty();
}

}  // namespace

bool holds_job_table(std::string_view text) {
  const Lines lines = lines_of(text);
  return find_header(lines) || (!lines.empty() && looks_like_row(lines[0]));
}

JobListing read_job_table(std::string_view text) {
  const Lines lines = lines_of(text);
  if (const auto header = find_header(lines)) return header->first.read(lines, header->second);
  throw FormatError(1, "the table of jobs has no header to tell its columns by", kRemedy);
}

JobListing read_job_table(std::string_view text, std::string_view delimiter) {
  const Lines lines = lines_of(text);
  return Table{TableLayout::delimited(delimiter), lines.at(0)}.read(lines, 0);
}

}  // namespace weft::formats
