#include "model/diagnosis.h"

#include <algorithm>
#include <map>

namespace weft {
namespace {

using Entry = PortShares::Entry;

/// The new number of each of the part's jobs. Both lists are in order of key, so entries stay in
/// order.
std::vector<std::uint32_t> renumber(const PortShares& part,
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
  return number;
}

Entry renumbered(Entry entry, const std::vector<std::uint32_t>& numbers) {
  if (entry.job < numbers.size()) entry.job = numbers[entry.job];
  return entry;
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
  const auto left = renumber(a, numbers, sum.jobs);
  const auto right = renumber(b, numbers, sum.jobs);
  // Successive slices mostly have the same entries.
  sum.entries.reserve(std::max(a.entries.size(), b.entries.size()) * 9 / 8);
  auto next = b.entries.begin();
  for (const Entry& own : a.entries) {
    Entry entry = renumbered(own, left);
    for (; next != b.entries.end(); ++next) {
      const Entry other = renumbered(*next, right);
      if (place(other) > place(entry)) break;
      if (place(other) < place(entry)) {
        sum.entries.push_back(other);
        continue;
      }
      if (other.bytes > entry.bytes) entry.basis = other.basis;
      entry.bytes += other.bytes;
      entry.unreported += other.unreported;
    }
    sum.entries.push_back(entry);
  }
  for (; next != b.entries.end(); ++next) sum.entries.push_back(renumbered(*next, right));
  return sum;
}

}  // namespace weft
