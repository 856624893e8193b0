// Each format as editors, terminals and spreadsheets save it.

#include <gmock/gmock.h>

#include "formats/format_error.h"
#include "formats/text_file.h"
#include "runtime/files.h"
#include "tests/formats/readings.h"

namespace weft::formats {
namespace {

using testing::HasSubstr;
using Text = const std::string&;

std::string sample(Text name) { return read_file("tests/fixtures/imports/" + name); }

std::string replaced(std::string text, Text from, Text to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

/// The samples have no other letters beyond ASCII.
std::string latin1(Text text) { return replaced(replaced(text, "ö", "\xf6"), "ü", "\xfc"); }

std::string utf16(Text text, bool big_endian) {
  std::string wide = big_endian ? "\xfe\xff" : "\xff\xfe";
  for (const char c : latin1(text)) wide += {big_endian ? '\0' : c, big_endian ? c : '\0'};
  return wide;
}

const std::map<std::string, std::string (*)(Text)> kForms{
    {"CRLF", [](Text text) { return replaced(text, "\n", "\r\n"); }},
    {"CR", [](Text text) { return replaced(text, "\n", "\r"); }},
    {"byte-order mark", [](Text text) { return "\xef\xbb\xbf" + text; }},
    {"UTF-16LE", [](Text text) { return utf16(replaced(text, "\n", "\r\n"), false); }},
    {"UTF-16BE", [](Text text) { return utf16(text, true); }},
    {"trailing blanks", [](Text text) { return replaced(text, "\n", " \t\n"); }},
    {"indented", [](Text text) { return "    " + replaced(text, "\n", "\n    ") + "\n"; }},
    {"blank lines", [](Text text) { return "\n" + replaced(text, "\n", "\n\n \n"); }},
    {"no last line end", [](Text text) { return text.substr(0, text.size() - 1); }},
    {"title", [](Text text) { return "Cluster lab, January 2026\n\n" + text; }},
    {"comment", [](Text text) { return "# Saved by ada\n" + text; }},
};

struct Format {
  std::string file;
  std::string (*read)(std::string_view);
  std::map<std::string, std::string> refusals;  ///< The cause, by form.
};

std::ostream& operator<<(std::ostream& out, const Format& format) { return out << format.file; }

auto refuses(Text cause) { return testing::ThrowsMessage<std::runtime_error>(HasSubstr(cause)); }

class SavedForms : public testing::TestWithParam<Format> {};

TEST_P(SavedForms, GiveTheCleanResultOrTheCause) {
  const Format& format = GetParam();
  const std::string clean = sample(format.file);
  for (const auto& [form, save] : kForms) {
    SCOPED_TRACE(form);
    const std::string saved = save(clean);
    if (format.refusals.contains(form)) {
      EXPECT_THAT([&] { format.read(saved); }, refuses(format.refusals.at(form)));
    } else {
      EXPECT_NO_THROW(EXPECT_EQ(format.read(saved), format.read(clean)));
    }
  }
}

// `weft import` names the cause where a trace is not recognised.
const std::vector<Format> kFormats{
    {"../mixed.topo", readings::topology},
    {"lab.ports", readings::topology},
    {"lab.routes", readings::tables},
    {"opensm-lfts.dump", readings::tables},
    {"sacct.txt", readings::jobs},
    {"sacct.csv", readings::jobs},
    {"sacct-aligned.txt", readings::jobs},
    {"squeue.txt", readings::jobs},
    {"scontrol.txt", readings::jobs},
    {"sacct.json", readings::jobs},
    {"qstat.json", readings::jobs},
    {"node-name-map", readings::names, {{"title", "line 1: 'Cluster' is not a GUID"}}},
    {"error_thresholds", readings::thresholds, {{"title", "line 1: 'Cluster' is no error"}}},
    {"sweep.txt", readings::sweep},
    {"nccl-tests.txt", readings::gpu_file},
    {"topo-m.txt", readings::gpu_file},
    {"nccl.log", readings::gpu_file, {{"no last line end", "line 12: this line has no end"}}},
    {"snoopie.csv", readings::gpu_file, {{"no last line end", "line 4: this row has no line end"}}},
    {"kineto.json",
     readings::gpu_file,
     {{"UTF-16LE", "not recognised"},
      {"UTF-16BE", "not recognised"},
      {"title", "not recognised"},
      {"comment", "not recognised"}}},
};
INSTANTIATE_TEST_SUITE_P(Each, SavedForms, testing::ValuesIn(kFormats));

struct Edit {
  std::string file;
  std::string (*read)(std::string_view);
  std::string from;
  std::string to;

  std::string edited() const {
    EXPECT_THAT(sample(file), HasSubstr(from));
    return replaced(sample(file), from, to);
  }
};

TEST(EditedFiles, GiveTheCleanResult) {
  for (const Edit& edit : std::vector<Edit>{
           {"lab.ports", readings::topology, "c90300a", "C90300A"},
           {"lab.routes", readings::tables, "0x000", "0X000"},
           {"node-name-map", readings::names, "0x0002c90300a", "0X0002C90300A"},
           {"node-name-map", readings::names, "\"leaf2\"", "“leaf2”"},
           {"node-name-map", readings::names, "Row A", "Reihe S\xfc"},
           {"sacct.txt", readings::jobs, "JobID|JobIDRaw|User", "JOBID | jobidraw |USER"},
           {"sacct.txt", readings::jobs, "COMPLETED", "Completed"},
           {"sacct.txt", readings::jobs, "|1001|", "|1001.0|"},
           {"sweep.txt", readings::sweep, "chain", "Chain"},
           {"snoopie.csv", readings::gpu_file, "op_code, addr", "\"OP_CODE\" ,Addr "},
           {"snoopie.csv", readings::gpu_file, "LDG", "ldg"},
           {"snoopie.csv", readings::gpu_file, ",", ";"},
           {"snoopie.csv", readings::gpu_file, ",", "\t"},
       }) {
    EXPECT_EQ(edit.read(edit.edited()), edit.read(sample(edit.file))) << edit.to;
  }
}

TEST(EditedFiles, NameTheCause) {
  for (const auto& [edit, cause] : std::vector<std::pair<Edit, std::string>>{
           {{"node-name-map", readings::names, "ü", "\xfc"}, "line 2: the name is not in UTF-8"},
           {{"node-name-map", readings::names, "\n", {"\n\0", 2}}, "line 2: it has NUL bytes"},
           {{"error_thresholds", readings::thresholds, "VL", "vl"}, "line 4: 'vl15Dropped' is no"},
           {{"sweep.txt", readings::sweep, "chain", "chian"}, "line 5: 'chian' is no algorithm"},
           {{"nccl-tests.txt", readings::gpu_file, "16.9", "16,9"}, "line 10: the bandwidth has a"},
           {{"sacct.txt", readings::jobs, "61|61|", "6.1E+01|6.1E+01|"},
            "line 4: '6.1E+01' is not"},
           {{"sacct.txt", readings::jobs, "|1001|", "|1,001|"}, "line 2: '1,001' is not a UID"},
           {{"sacct.csv", readings::jobs, "02:00:00", "2:00:00 AM"}, "line 4: '2:00:00 AM' is not"},
       }) {
    try {
      EXPECT_THAT(edit.read(edit.edited()), HasSubstr(cause));
    } catch (const FormatError& refusal) {
      EXPECT_THAT(refusal.what(), HasSubstr(cause));
    }
  }
}

TEST(EditedFiles, QstatMayBeOnOneLine) {
  const std::string json = replaced(sample("qstat.json"), "007", "\"007\"");
  EXPECT_EQ(readings::jobs(replaced(json, "\n", "")), readings::jobs(sample("qstat.json")));
}

TEST(OtherEncodings, AreNamedAndShiftNoColumn) {
  const std::string clean = sample("sacct-aligned.txt");
  EXPECT_EQ(encoding_warning(clean), std::nullopt);
  EXPECT_THAT(encoding_warning(latin1(clean)).value_or(""),
              HasSubstr("line 3: some bytes are not"));
  const std::string cut = replaced(clean, "mung", "mu\xc3+");
  EXPECT_EQ(readings::jobs(cut), replaced(readings::jobs(clean), "mung", "mu\uFFFD+"));
}

}  // namespace
}  // namespace weft::formats
