#include <fmt/core.h>

#include <stdexcept>

#include "tests/bench/history/tasks.h"

namespace {

using namespace weft;
using namespace weft::bench;

constexpr const char* kUsage = R"(usage: weft-bench-load HOSTS RADIX TASK, where TASK is one of
  backlog START SECONDS
  reports START SECONDS JOBS
  live SECONDS SKIPPED JOBS AGENTS
  rows START SECONDS
  series START SECONDS all|traffic
  month UNTIL DATABASE)";

void run(const std::vector<std::string>& words) {
  const auto number = [&](std::size_t index) { return std::stoi(words.at(index)); };
  const auto time = [&] { return parse_time(words.at(3)).value(); };
  NoisyFabric fabric(number(0), number(1));
  const std::string& task = words.at(2);
  if (task == "backlog") return send_backlog(fabric, {time(), number(4)});
  if (task == "reports") return send_reports(fabric, {time(), number(4)}, number(5));
  if (task == "live") return send_live(fabric, number(3), number(4), number(5), number(6));
  if (task == "rows") return write_rows(fabric, {time(), number(4)});
  if (task == "series") return write_series(fabric, {time(), number(4)}, words.at(5) == "all");
  if (task == "month") return store_month(fabric, time(), words.at(4));
  throw std::invalid_argument("there is no such task");
}

}  // namespace

int main(int argc, char** argv) try {
  run({argv + 1, argv + argc});
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n{}\n", error.what(), kUsage);
  return 1;
}
