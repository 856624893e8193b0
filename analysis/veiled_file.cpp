#include "analysis/veiled_file.h"

namespace weft::analysis {
namespace {

void replace_keys(JobFile& file, const std::function<JobKey(const JobKey&)>& replacement) {
  const auto replace = [&](JobKey& key) { key = replacement(key); };
  for (Toll& toll : file.tolls) {
    for (const auto& [key, blame] : std::exchange(toll.culprits, {})) {
      toll.culprits.emplace(replacement(key), blame);
    }
  }
  for (Episode& episode : file.episodes) {
    for (EpisodeJob& part : episode.jobs) replace(part.job);
    for (Victim& victim : episode.peak.victims) replace(victim.job);
    for (Culprit& culprit : episode.peak.culprits) {
      replace(culprit.job);
      for (JobKey& key : culprit.indistinguishable) replace(key);
    }
  }
}

}  // namespace

void hide_other_jobs(JobFile& file, JobVeil& veil) {
  std::set<JobKey> keys;
  replace_keys(file, [&](const JobKey& key) { return *keys.insert(key).first; });
  veil.look_up(std::move(keys));
  replace_keys(file, [&](const JobKey& key) { return veil.cover(key); });
}

}  // namespace weft::analysis
