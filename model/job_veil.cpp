#include "model/job_veil.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/wording.h"

namespace weft {

void JobVeil::look_up(std::set<JobKey> keys) {
  std::erase_if(keys, [this](const JobKey& key) { return shows(key) || key.id == kAnotherJob; });
  if (!keys.empty()) shown_.merge(owned_(keys));
}

JobKey JobVeil::cover(const JobKey& key) {
  if (shows(key)) return key;
  const auto next = static_cast<std::uint32_t>(stand_ins_.size());
  return {.id = std::string{kAnotherJob}, .attempt = stand_ins_.emplace(key, next).first->second};
}

std::string name_jobs(const std::vector<std::string>& items) {
  const auto is_hidden = [](const std::string& item) { return item.starts_with(kAnotherJob); };
  if (std::ranges::none_of(items, is_hidden)) {
    return (items.size() > 1 ? "jobs " : "job ") + listed(items);
  }
  std::vector<std::string> names;
  for (const std::string& item : items) {
    if (item != kAnotherJob) names.push_back(is_hidden(item) ? item : "job " + item);
  }
  const std::size_t alike = items.size() - names.size();
  if (alike == 1) names.emplace_back(kAnotherJob);
  if (alike > 1) names.push_back(fmt::format("{} other jobs", alike));
  return listed(names);
}

}  // namespace weft
