#include "tests/fuzz/target.h"

#include "runtime/files.h"
#include "tests/support/scratch_directory.h"
#include "wire/codec.h"

namespace weft::fuzz {

Targets all_targets() {
  Targets all;
  for (const auto family : {fabric_targets, wire_targets, storage_targets, segment_targets,
                            text_targets, gpu_file_targets}) {
    std::ranges::move(family(), std::back_inserter(all));
  }
  return all;
}

void require(const std::string& property, const std::function<bool()>& holds) {
  try {
    if (holds()) return;
  } catch (const std::exception& error) {
    throw BrokenProperty(property + ", but: " + error.what());
  }
  throw BrokenProperty("it is not true that " + property);
}

void require_sendable(std::vector<Record> records) {
  const Batch batch{"fuzz", 1, std::move(records)};
  require("weftd takes what was read",
          [&] { return wire::decode(wire::encode(batch)).records.size() == batch.records.size(); });
}

std::string fixture(const std::string& name) { return read_file("tests/fixtures/" + name); }

std::function<Seeds()> fixtures(const std::vector<std::string>& names) {
  return [names] {
    Seeds seeds(names.size());
    std::ranges::transform(names, seeds.begin(), fixture);
    return seeds;
  };
}

std::string scratch_file(const std::string& name, std::string_view contents) {
  static const samples::ScratchDirectory kScratch;
  const auto path = kScratch.path() / name;
  std::filesystem::create_directories(path.parent_path());
  write_private_file(path, contents, Durability::kCached);
  return path;
}

}  // namespace weft::fuzz
