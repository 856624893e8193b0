#include <cerrno>
#include <cstdlib>

#include "cli/commands.h"
#include "cli/hook.h"
#include "cli/terminal.h"
#include "cli/times.h"
#include "model/records.h"
#include "runtime/command_line.h"
#include "runtime/failure.h"
#include "runtime/log.h"

namespace weft::cli {
namespace {

constexpr const char* kNodeHelp =
    "A node is a host, a name or a GUID, and a port is NODE/PORT or NODE:PORT.\n";
constexpr const char* kTimeHelp =
    "A time is a while ago (90m, 2h, 7d), local time (2026-01-31 08:00) or RFC 3339.\n";

std::string check_time(const std::string& text) {
  return parse_moment(text, 0) ? "" : "'" + text + "' is not a time such as 2h or 2026-01-31 08:00";
}

std::string check_fabric(const std::string& name) {
  return is_fabric_name(name) ? "" : "a fabric's name has " + std::string{kFabricNameRule};
}

std::string check_filled(const std::string& text) { return text.empty() ? "it is empty" : ""; }

/// Declares the commands, and runs the one that was chosen.
class Commands {
 public:
  explicit Commands(CLI::App& app) : app_(app) {
    app.require_subcommand(1)->fallthrough();
    add_server_options(app, common_.server.url, common_.server.token_file);
    add_reports();
    add_questions();
    add_files();
    add_labels();
    add_hooks();
  }

  int run() const {
    const auto chosen = std::ranges::find_if(
        actions_, [](const Action& action) { return action.command->parsed(); });
    try {
      const int status = chosen->run();
      if (std::fflush(stdout) == 0) return status;
      throw std::system_error(errno, std::generic_category(), "cannot write the output");
    } catch (const CLI::ParseError&) {
      throw;
    } catch (const std::exception& error) {
      fmt::print(stderr, "weft: {}\n", printable(log::one_line(error.what())));
      return chosen->status_on_failure;
    }
  }

  bool is_hook() const { return hook_->parsed(); }

 private:
  struct Action {
    const CLI::App* command;
    std::function<int()> run;
    int status_on_failure;
  };

  CLI::App* add(CLI::App& parent, const char* name, const char* help, const std::string& footer,
                std::function<int()> run, int status_on_failure = 1) {
    CLI::App* command = parent.add_subcommand(name, help)->footer(footer);
    if (&parent == &app_) {
      command->add_option("--fabric", common_.fabric, "The fabric, where weftd has several")
          ->type_name("NAME")
          ->check(check_fabric);
      command->add_flag("--json", common_.json, "Print JSON");
    }
    // A subcommand comes after its parent, and has to be found before it.
    actions_.insert(actions_.begin(), {command, std::move(run), status_on_failure});
    return command;
  }

  static void add_time(CLI::App* command, const char* name, std::string& time, const char* help) {
    command->add_option(name, time, help)->type_name("TIME")->check(check_time);
  }

  static CLI::Option* add_text(CLI::App* command, const char* name, std::string& text,
                               const char* help) {
    return command->add_option(name, text, help)->check(check_filled);
  }

  void add_reports() {
    CLI::App* health =
        add(app_, "health", "What is wrong, what is new, and how fresh the data is",
            std::string{kTimeHelp} + "\nExamples:\n  weft health\n  weft health --since 2h",
            [this] { return run_health(common_, filter_.since); });
    add_time(health, "--since", filter_.since, "What began after this is new; by default 24h");

    CLI::App* events =
        add(app_, "events", "The log of events and incidents",
            std::string{kTimeHelp} +
                "\nExamples:\n  weft events --since 7d --kind link_down\n  weft events --host n17",
            [this] { return run_events(common_, filter_); });
    add_time(events, "--since", filter_.since,
             "Leave out what ended before this; by default a day before --until");
    add_time(events, "--until", filter_.until, "Leave out what began after this");
    add_text(events, "--kind", filter_.kind, "Only one kind, such as link_down");
    add_text(events, "--host", filter_.host, "Only what affected one host");
    events->add_option("--limit", filter_.limit, "At most so many, the latest")
        ->check(CLI::Range(1, 10000))
        ->capture_default_str();

    CLI::App* cables = add(app_, "cables", "Cables ranked by need of replacement",
                           std::string{kTimeHelp} + "\nExample:\n  weft cables --since 30d",
                           [this] { return run_cables(common_, faults_since_); });
    add_time(cables, "--since", faults_since_, "Faults after this count; by default 7d");
  }

  void add_questions() {
    CLI::App* check = add(
        app_, "check", "Whether a host's links are sound, as an exit status",
        "Exit status: 0 healthy; 1 an open incident on its links, or not on the fabric;\n"
        "3 unknown, because weftd cannot be asked or its data is stale.\n\n"
        "Example, which passes while the monitor is down:\n  weft check \"$(hostname -s)\"; [ $? "
        "-ne 1 ]",
        [this] { return run_check(common_, subject_); }, kCannotTell);
    add_text(check, "host", subject_, "The host's name")->required();

    CLI::App* route =
        add(app_, "route", "The path between two nodes, both ways, with each hop's load",
            std::string{kNodeHelp} +
                "A host stands for its first rail. The exit status is 1 if a route is missing.\n\n"
                "Examples:\n  weft route n1 n17\n  weft route 'n1 mlx5_3' store1/2",
            [this] { return run_route(common_, subject_, destination_); });
    add_text(route, "from", subject_, "A node or a port")->required();
    add_text(route, "to", destination_, "Another")->required();

    CLI::App* impact =
        add(app_, "impact", "The hosts and jobs that pulling a switch or a cable would hurt",
            std::string{kNodeHelp} + "\nExamples:\n  weft impact leaf3\n  weft impact leaf3/17",
            [this] { return run_impact(common_, subject_); });
    add_text(impact, "target", subject_, "A node, a director or a port")->required();
  }

  void add_files() {
    CLI::App* import =
        add(app_, "import", "Load a fabric from saved ibnetdiscover and dump_fts output",
            "Without --fabric, the fabric is called 'imported'.\n\n"
            "Examples:\n  weft import --fabric lab lab.topo routes/\n  ibnetdiscover | weft import "
            "--dry-run -",
            [this] { return run_import(common_, paths_, dry_run_); });
    import->add_option("files", paths_, "Files, directories, or - for standard input")->required();
    import->add_flag("--dry-run", dry_run_, "Only read them, which needs no server");

    CLI::App* diff = add(
        app_, "diff", "How the fabric differs from a saved baseline",
        "Exit status: 0 the same; 1 different; 3 it could not be compared.\n\n"
        "Examples:\n  weft diff --save good.json\n  weft diff good.json\n  weft diff as-built.topo",
        [this] {
          if (!destination_.empty()) return save_baseline(common_, destination_);
          if (subject_.empty()) throw CLI::RequiredError("a baseline or --save");
          return run_diff(common_, subject_);
        },
        kCannotTell);
    CLI::Option* baseline =
        add_text(diff, "baseline", subject_, "A file from --save, or ibnetdiscover's output");
    add_text(diff, "--save", destination_, "Save the fabric as it is now")
        ->type_name("FILE")
        ->excludes(baseline);

    CLI::App* writer = add(app_, "export", "The topology for Slurm, Graphviz or a spreadsheet",
                           "Examples:\n  weft export --format slurm > topology.conf\n  weft export "
                           "--format dot | dot -Tsvg > fabric.svg",
                           [this] {
                             if (subject_.empty() && !common_.json)
                               throw CLI::RequiredError("--format (slurm, dot or csv)");
                             return run_export(common_, subject_);
                           });
    writer->add_option("--format", subject_, "What to write")
        ->check(CLI::IsMember({"slurm", "dot", "csv"}))
        ->excludes("--json");
  }

  void add_labels() {
    const std::string examples =
        "Examples:\n  weft label set 0x0002c90300b00010 --name leaf-a3\n"
        "  weft label set 0x0002c90300c00040 --host n4\n  weft label remove leaf-a3";
    const auto list = [this] { return list_labels(common_); };
    CLI::App* label =
        add(app_, "label", "Name nodes, or say which host an adapter is in", examples, list);
    label->require_subcommand(0, 1);
    add(*label, "list", "List the labels, which is the default", "", list);
    CLI::App* set = add(*label, "set", "Set a node's name, its host or both", examples, [this] {
      if (label_.name.empty() && label_.host.empty()) throw CLI::RequiredError("--name or --host");
      return set_label(common_, subject_, label_);
    });
    add_text(set, "node", subject_, "A host, a name or a GUID")->required();
    add_text(set, "--name", label_.name, "What to call it");
    add_text(set, "--host", label_.host, "The host that the adapter is in");
    CLI::App* remove = add(*label, "remove", "Remove a node's label", examples,
                           [this] { return remove_label(common_, subject_); });
    add_text(remove, "node", subject_, "A host, a name or a GUID")->required();
  }

  void add_hooks() {
    app_.add_option_function<std::string>(
            "--state-dir", [this](const std::string& path) { state_directory_ = path; },
            "Where hooks spool what they cannot send")
        ->type_name("DIR")
        ->envname("WEFT_STATE_DIR")
        ->default_str(state_directory_);
    hook_ = app_.add_subcommand("hook", "Open or close a job, as Slurm's prolog or epilog");
    actions_.push_back({hook_,
                        [this] {
                          run_hook({common_.server, state_directory_});
                          return 0;
                        },
                        0});
    actions_.push_back({app_.add_subcommand("sync", "Send what the hooks have spooled"),
                        [this] {
                          run_sync({common_.server, state_directory_});
                          return 0;
                        },
                        1});
  }

  CLI::App& app_;
  std::vector<Action> actions_;
  const CLI::App* hook_ = nullptr;

  Common common_;
  std::string subject_;      ///< Whatever the chosen command is mainly about.
  std::string destination_;  ///< The end of a route, or where to save.
  EventFilter filter_;
  std::string faults_since_ = "7d";
  std::vector<std::string> paths_;
  bool dry_run_ = false;
  Label label_;
  std::filesystem::path state_directory_ = HookSettings{}.state_directory;
};

}  // namespace
}  // namespace weft::cli

int main(int argc, char** argv) {
  CLI::App app{"Weft's command line and scheduler hooks.", "weft"};
  weft::cli::Commands commands{app};
  const int status = weft::run_program(app, argc, argv, [&] { return commands.run(); });
  // Even a mistyped flag must not drain a node.
  const bool is_under_slurm = commands.is_hook() && std::getenv("SLURM_SCRIPT_CONTEXT") != nullptr;
  return is_under_slurm ? 0 : status;
}
