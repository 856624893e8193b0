#include "runtime/spelling.h"

#include <algorithm>
#include <cctype>
#include <numeric>

namespace weft {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto fold = [](unsigned char letter) { return std::tolower(letter); };
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t changed = diagonal + (fold(letter) == fold(b[i - 1]) ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({changed, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

const std::string& nearest(std::string_view typed, const std::vector<std::string>& words) {
  // People shorten and lengthen names more often than they misspell them beyond two letters.
  constexpr std::size_t kCostOfAffix = 3;
  return *std::ranges::min_element(words, {}, [&](const std::string& word) {
    const std::size_t distance = edit_distance(typed, word);
    const bool is_part = word.find(typed) != word.npos || typed.find(word) != typed.npos;
    // Of those that are as near, the one whose letters were only swapped.
    return std::tuple{is_part ? std::min(distance, kCostOfAffix) : distance,
                      !std::ranges::is_permutation(typed, word), distance};
  });
}

}  // namespace weft
