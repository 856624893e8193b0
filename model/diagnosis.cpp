#include "model/diagnosis.h"

#include <algorithm>
#include <map>

namespace weft {
namespace {

using Entry = PortShares::Entry;

/// Both lists of jobs are in order of key, so the entries stay in order.
std::vector<Entry> renumbered(const PortShares& part,
                              const std::map<JobKey, std::uint32_t>& numbers,
                              std::vector<PortShares::Sender>& jobs) {
  std::vector<std::uint32_t> number;
  number.reserve(part.jobs.size());
  for (const auto& job : part.jobs) number.push_back(numbers.at(job.key));
  for (std::size_t job = 0; job < number.size(); ++job) {
    auto& lookalikes = jobs[number[job]].lookalikes;
    for (const std::uint32_t other : part.jobs[job].lookalikes) {
      const auto place = std::ranges::lower_bound(lookalikes, number[other]);
      if (place == lookalikes.end() || *place != number[other])
        lookalikes.insert(place, number[other]);
    }
  }
  std::vector<Entry> entries = part.entries;
  for (Entry& entry : entries) {
    if (entry.job < number.size()) entry.job = number[entry.job];
  }
  return entries;
}

}  // namespace

PortShares operator+(const PortShares& a, const PortShares& b) {
  PortShares sum{{std::min(a.during.from, b.during.from), std::max(a.during.to, b.during.to)},
                 a.tables_held && b.tables_held};
  std::map<JobKey, std::uint32_t> numbers;
  for (const PortShares* part : {&a, &b}) {
    for (const auto& job : part->jobs) numbers[job.key];
  }
  for (auto& [key, number] : numbers) {
    number = static_cast<std::uint32_t>(sum.jobs.size());
    sum.jobs.push_back({key});
  }
  const auto place = [](const Entry& entry) { return std::pair{entry.port, entry.job}; };
  const std::vector<Entry> left = renumbered(a, numbers, sum.jobs);
  const std::vector<Entry> right = renumbered(b, numbers, sum.jobs);
  sum.entries.reserve(std::max(left.size(), right.size()));
  auto next = right.begin();
  for (Entry entry : left) {
    while (next != right.end() && place(*next) < place(entry)) sum.entries.push_back(*next++);
    if (next != right.end() && place(*next) == place(entry)) {
      if (next->bytes > entry.bytes) entry.basis = next->basis;
      entry.bytes += next->bytes;
      entry.unreported += next->unreported;
      ++next;
    }
    sum.entries.push_back(entry);
  }
  sum.entries.insert(sum.entries.end(), next, right.end());
  return sum;
}

}  // namespace weft
