#include "tests/bench/accuracy/weft_answer.h"

#include "tests/bench/recorded_diagnosis.h"

namespace weft::accuracy {

Answer ask_weft(const std::vector<Record>& records, const Mode& mode) {
  RecordedDiagnosis run{mode.announced};
  Answer answer;
  std::set<JobKey> jobs;
  for (const Record& record : records) {
    const bool is_report =
        std::holds_alternative<NodeReport>(record) || std::holds_alternative<UsageReport>(record);
    if (mode.reports || !is_report) run.apply(record);
    if (const auto* event = std::get_if<JobEvent>(&record)) jobs.insert(event->key);
    if (const auto* sweep = std::get_if<Sweep>(&record)) {
      for (const StandingTree& each : run.trees())
        answer.appeared.emplace(each.tree.root, sweep->started);
    }
  }
  answer.episodes = run.episodes();
  for (const StandingTree& standing : run.trees()) answer.trees.push_back(standing.tree);
  for (const JobKey& job : jobs) answer.judgements[id_of(job)] = run.judgement(job);
  return answer;
}

}  // namespace weft::accuracy
