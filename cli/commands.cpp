#include "cli/command.h"

namespace weft::cli {

// Each is in the file of its name.
Command health_command();
Command job_command();
Command compare_command();
Command top_command();
Command events_command();
Command jobs_command();
Command cables_command();
Command alerts_command();
Command silence_command();
Command check_command();
Command route_command();
Command impact_command();
Command series_command();
Command busiest_command();
Command percentiles_command();
Command storage_command();
Command gpu_command();
Command advise_command();
Command import_command();
Command report_command();
Command diff_command();
Command export_command();
Command label_command();
Command doctor_command();
Command token_command();
Command audit_command();
Command backup_command();
Command restore_command();
Command hook_command();
Command sync_command();
Command manual_command();
Command completion_command();

std::vector<Command> commands() {
  // clang-format off
  return {
      health_command(),
      job_command(),
      compare_command(),
      top_command(),
      events_command(),
      jobs_command(),
      cables_command(),
      alerts_command(),
      silence_command(),
      check_command(),
      route_command(),
      impact_command(),
      series_command(),
      busiest_command(),
      percentiles_command(),
      storage_command(),
      gpu_command(),
      advise_command(),
      import_command(),
      report_command(),
      diff_command(),
      export_command(),
      label_command(),
      doctor_command(),
      token_command(),
      audit_command(),
      backup_command(),
      restore_command(),
      hook_command(),
      sync_command(),
      manual_command(),
      completion_command(),
  };
  // clang-format on
}

}  // namespace weft::cli
