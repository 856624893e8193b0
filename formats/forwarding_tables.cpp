#include "formats/forwarding_tables.h"

#include <fmt/core.h>

#include <map>
#include <utility>

#include "formats/format_error.h"
#include "formats/scanner.h"
#include "formats/text_file.h"

namespace weft::formats {
namespace {

constexpr const char* kRemedy = "save the tables again, with no line cut or wrapped";

bool take_heading(Scanner& line, std::string_view cast, std::string_view lids) {
  Scanner after = line;
  if (!after.take(cast) || !after.take(lids) || !after.take("[")) return false;
  line = after;
  return true;
}

/// One table, from its heading on.
class TableReader {
 public:
  /// `0x0-0x91] of switch Lid 2 guid 0x000b8cffff004939 (leaf1):`
  TableReader(Scanner line, std::size_t number) : last_line_(number) {
    const auto first = line.literal<Lid>();
    const auto top = line.take("-") ? line.literal<Lid>() : std::nullopt;
    const auto guid = line.skip_past("guid") ? line.hex<std::uint64_t>() : std::nullopt;
    if (!first || !top || !guid || !line.take("(")) {
      throw FormatError(number, "the heading lacks the range of LIDs or the switch", kRemedy);
    }
    top_ = *top;
    saved_.table.switch_guid = {*guid};
    saved_.description = line.rest().substr(0, line.rest().rfind(')'));
    saved_.line = number;
    if (*first > 1) note(number, fmt::format("it starts at LID {:#06x}", *first));
  }

  /// `0x0001 015 : (Channel Adapter portguid 0x0002c9030002da23: 'n1 HCA-1')`. False if it is not.
  bool read_entry(Scanner line, std::size_t number) {
    const auto lid = line.hex<Lid>();
    const std::size_t width = line.rest().size();
    const auto port = line.number<PortNumber>();
    if (!lid || !port) return false;
    // With no destination after it, only its three digits show that the port is whole.
    if (line.rest().empty() ? width < 3 : !line.take(":") && !line.take("#")) return false;
    last_line_ = number;
    if (*lid > top_) {
      note_disorder(fmt::format("LID {:#06x} lies beyond its range", *lid));
      return true;
    }
    auto& ports = saved_.table.ports;
    if (*lid < ports.size()) {
      note_disorder(fmt::format("LID {:#06x} repeats or is out of order", *lid));
    } else {
      ports.resize(*lid + 1, kNoRoute);
    }
    ports[*lid] = *port;
    ++entries_;
    if (*port == 0 && line.skip_past("portguid")) {
      saved_.port_guid = {line.hex<std::uint64_t>().value_or(0)};
    }
    return true;
  }

  /// `valid` is the number of entries that the closing line gives, if it gives one.
  SavedTable close(std::optional<std::size_t> valid, std::size_t number) && {
    if (valid && *valid != entries_) {
      note(number, fmt::format("it has {} of its {} entries", entries_, *valid));
    }
    return std::move(saved_);
  }

  /// Some switches make ibroute fail after the last entry, so a table may be whole without its end.
  SavedTable abandon() && {
    const std::size_t size = saved_.table.ports.size();
    if (size <= top_) {
      note(last_line_, fmt::format("it stops at LID {:#06x} of {:#06x}", size - (size != 0), top_));
    }
    return std::move(saved_);
  }

 private:
  void note(std::size_t number, const std::string& damage) {
    saved_.damage.push_back(fmt::format("line {}: {}", number, damage));
  }

  void note_disorder(const std::string& damage) {
    if (!std::exchange(disordered_, true)) note(last_line_, damage);
  }

  SavedTable saved_;
  Lid top_ = 0;
  std::size_t entries_ = 0;
  std::size_t last_line_;
  bool disordered_ = false;
};

class Reader {
 public:
  /// With `2>&1`, a warning lands wherever the tool's buffer ended, which is often inside a line.
  void read_line(std::string_view text, std::size_t number) {
    number_ = number;
    const auto warning = std::min(text.find("ibwarn: ["), text.find("SubnGet("));
    if (warning == std::string_view::npos) {
      if (interrupted_.empty()) return read_whole_line(Scanner{text});
      return read_whole_line(Scanner{std::exchange(interrupted_, {}).append(text)});
    }
    if (text.starts_with('0') || text.starts_with('U')) interrupted_ = text.substr(0, warning);
    Scanner line{text};
    if (line.skip_past("SubnGet(LFT) failed") && line.skip_past("Node GUID")) {
      failed_reads_.try_emplace({line.hex<std::uint64_t>().value_or(0)}, number);
    }
  }

  std::vector<SavedTable> finish() && {
    abandon_table();
    if (tables_.empty()) {
      throw FormatError(std::max<std::size_t>(number_, 1), "the file ends without a unicast table",
                        "give the output of dump_fts or ibroute, without -M");
    }
    for (SavedTable& saved : tables_) {
      if (const auto failed = failed_reads_.find(saved.table.switch_guid);
          failed != failed_reads_.end()) {
        saved.damage.push_back(fmt::format("line {}: part of it was not read", failed->second));
      }
    }
    return std::move(tables_);
  }

 private:
  void read_whole_line(Scanner line) {
    if (line.rest().empty()) return;
    if (take_heading(line, "Unicast", "lids")) {
      abandon_table();
      table_.emplace(line, number_);
      in_multicast_ = false;
    } else if (take_heading(line, "Multicast", "mlids")) {
      abandon_table();
      in_multicast_ = true;
    } else if (line.rest().starts_with("0x") || line.rest().starts_with("0X")) {
      if (!in_multicast_) read_entry(line);
    } else if (const auto count = line.number<std::size_t>(); count && table_) {
      const bool counts_entries = line.take("valid");
      if (!line.take("lids") || !line.take("dumped")) return;
      refuse_bad_entry();
      tables_.push_back(std::move(*table_).close(counts_entries ? count : std::nullopt, number_));
      table_.reset();
    }
  }

  void read_entry(Scanner line) {
    if (table_) {
      refuse_bad_entry();
      if (!table_->read_entry(line, number_)) bad_entry_ = {number_, std::string{line.rest()}};
    } else if (line.hex<Lid>() && line.number<PortNumber>()) {
      throw FormatError(number_, "this entry has no 'Unicast lids' heading above it", kRemedy);
    }
  }

  /// A bad entry is forgiven only as the place where its table was cut off.
  void refuse_bad_entry() const {
    if (!bad_entry_) return;
    throw FormatError(bad_entry_->first,
                      fmt::format("expected a LID and a port at '{:.30}'", bad_entry_->second),
                      kRemedy);
  }

  void abandon_table() {
    if (table_) tables_.push_back(std::move(*table_).abandon());
    table_.reset();
    bad_entry_.reset();
  }

  std::size_t number_ = 0;
  std::string interrupted_;  ///< The start of a line that a warning cut in two.
  bool in_multicast_ = false;
  std::optional<TableReader> table_;
  std::optional<std::pair<std::size_t, std::string>> bad_entry_;  ///< Its line number and text.
  std::map<Guid, std::size_t> failed_reads_;                      ///< The first line that says so.
  std::vector<SavedTable> tables_;
};

}  // namespace

bool holds_forwarding_tables(std::string_view contents) {
  bool found = false;
  for_each_line(contents, [&](std::string_view text, std::size_t /*number*/) {
    Scanner line{text};
    found = found || take_heading(line, "Unicast", "lids");
  });
  return found;
}

std::vector<SavedTable> read_forwarding_tables(std::string_view contents) {
  Reader reader;
  for_each_line(contents,
                [&](std::string_view line, std::size_t number) { reader.read_line(line, number); });
  return std::move(reader).finish();
}

}  // namespace weft::formats
