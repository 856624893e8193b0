#include <fmt/format.h>

#include <fstream>

#include "cli/command.h"
#include "runtime/failure.h"

namespace weft::cli {
namespace {

/// Text as roff has to be given it.
std::string roff(std::string_view text) {
  std::string out;
  for (const char c : text) {
    if ((c == '.' || c == '\'') && (out.empty() || out.back() == '\n')) out += "\\&";
    out += c == '\\' ? "\\e" : c == '-' ? "\\-" : c == '\'' ? "\\(aq" : std::string(1, c);
  }
  return out;
}

std::string heading(const std::string& name, const std::string& summary) {
  return fmt::format(".TH {0} 1 \"\" Weft\n.SH NAME\n{0} \\- {1}\n.SH SYNOPSIS\n", roff(name),
                     roff(summary));
}

std::string entry(std::string_view term, std::string_view value, std::string_view text) {
  return fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(term), roff(value), roff(text));
}

std::string synopsis(const std::string& words, const Command& command) {
  std::string text = fmt::format(".B {}\n[\\fIOPTIONS\\fR]", roff(words));
  for (const Option& option : command.options) {
    if (option.name.starts_with('-')) continue;
    const std::string word =
        fmt::format("\\fI{}\\fR{}", roff(option.name), option.many ? "..." : "");
    text += option.required ? " " + word : " [" + word + "]";
  }
  text += "\n.br\n";
  for (const Command& sub : command.subcommands) text += synopsis(words + ' ' + sub.name, sub);
  return text;
}

std::string entries(const std::vector<Option>& options) {
  std::string text;
  for (const Option& option : options) {
    std::string help = option.help;
    if (!option.choices.empty()) help += fmt::format(": {}", fmt::join(option.choices, ", "));
    if (!option.fallback.empty()) help += "; by default " + option.fallback;
    text += entry(option.name, option.value, help + '.');
  }
  return text;
}

std::string page_of(const Command& command) {
  std::string text =
      heading("weft-" + command.name, command.summary) + synopsis("weft " + command.name, command);
  if (!command.details.empty()) text += ".SH DESCRIPTION\n" + roff(command.details) + '\n';
  text +=
      ".SH OPTIONS\n" + entries(options_of(command)) + ".PP\nThose of\n.BR weft (1)\napply too.\n";
  for (const Command& sub : command.subcommands) {
    text += fmt::format(".SS {}\n{}.\n{}", roff(sub.name), roff(sub.summary), entries(sub.options));
  }
  if (!command.examples.empty()) text += ".SH EXAMPLES\n.nf\n";
  for (const std::string& example : command.examples) text += roff(example) + '\n';
  return text;
}

std::string front_page(const std::vector<Command>& all) {
  std::string text = heading("weft", "Ask about an InfiniBand fabric and its jobs");
  text += ".B weft\n\\fICOMMAND\\fR [\\fIOPTIONS\\fR]\n.SH COMMANDS\n";
  for (const Command& command : all)
    text += entry("weft-" + command.name + "(1)", "", command.summary + '.');
  text += ".SH OPTIONS\n" + entries(kGlobalOptions) + ".SH EXIT STATUS\n";
  return text + entry("0", "", "Done.") + entry("1", "", "It failed, or the answer is no.") +
         entry("2", "", "The command line is wrong.") +
         entry("3", "", "A command whose 1 is an answer cannot tell.");
}

int write_manual(const Call& call) {
  const std::filesystem::path directory = call.text("directory");
  std::filesystem::create_directories(directory);
  const auto write = [&](const std::string& name, const std::string& page) {
    const std::filesystem::path file = directory / (name + ".1");
    if (!(std::ofstream{file} << page << std::flush))
      throw Failure("cannot write " + file.string(), "choose another directory");
  };
  const std::vector<Command> all = commands();
  write("weft", front_page(all));
  for (const Command& command : all) write("weft-" + command.name, page_of(command));
  return kFine;
}

}  // namespace

Command manual_command() {
  return {.name = "manual",
          .summary = "Write the manual pages",
          .examples = {"weft manual ~/.local/share/man/man1"},
          .options = {{.name = "directory",
                       .value = "DIR",
                       .help = "Where to put them",
                       .required = true}},
          .run = write_manual,
          .takes_fabric = false,
          .takes_json = false};
}

}  // namespace weft::cli
