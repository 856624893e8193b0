#include "cli/job_options.h"

namespace weft::cli {

Option job_argument(std::string name, std::string help) {
  return {
      .name = std::move(name),
      .value = "ID",
      .help = std::move(help),
      .required = true,
      .check = [](const std::string& id) { return id.empty() ? "a job's id is not empty" : ""; }};
}

Option cluster_option(std::string name, std::string help) {
  return {.name = std::move(name), .value = "NAME", .help = std::move(help)};
}

Option attempt_option(std::string name, std::string help) {
  Option option = number_option(std::move(name), std::move(help), 0, 0, INT32_MAX);
  option.fallback.clear();
  return option;
}

std::string job_path(const std::string& id) { return "/jobs/" + percent_encoded(id); }

}  // namespace weft::cli
