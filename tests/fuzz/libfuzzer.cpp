// weft-fuzz TARGET CORPUS [LIBFUZZER FLAGS] adds the target's seeds to the folder CORPUS and
// fuzzes. weft-fuzz TARGET FILE runs one input. Without arguments it lists the targets.

#include <fmt/format.h>

#include "runtime/files.h"
#include "tests/fuzz/target.h"

namespace {

bool (*accepts)(std::string_view);

void write_seeds(const weft::fuzz::Target& target, const std::filesystem::path& corpus) {
  int number = 0;
  for (const std::string& seed : target.seeds()) {
    weft::write_private_file(corpus / fmt::format("seed-{}", ++number), seed,
                             weft::Durability::kCached);
  }
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  const weft::fuzz::Targets targets = weft::fuzz::all_targets();
  const std::span words{*arguments, std::size_t(*count)};
  if (words.size() == 1) {
    for (const auto& target : targets) fmt::print("{}\n", target.name);
    std::exit(0);
  }
  const auto target = std::ranges::find(targets, words[1], &weft::fuzz::Target::name);
  if (target == targets.end()) {
    fmt::print(stderr, "weft-fuzz: there is no target '{}'\n", words[1]);
    std::exit(2);
  }
  accepts = target->accepts;
  if (words.size() > 2 && std::filesystem::is_directory(words[2])) write_seeds(*target, words[2]);

  // libFuzzer would take the target's name for a corpus.
  words[1] = words[0];
  ++*arguments;
  --*count;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  accepts({data, size});
  return 0;
}
