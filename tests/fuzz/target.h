#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "model/records.h"

// One table of targets serves libFuzzer, and the ordinary test that replays seeds and findings.
namespace weft::fuzz {

using Seeds = std::vector<std::string>;

struct Target {
  std::string name;
  /// False if the input is refused with a documented error. Any other exception is a finding.
  bool (*accepts)(std::string_view input);
  /// Inputs that it accepts. Call it from the top of the source tree.
  std::function<Seeds()> seeds;
};

using Targets = std::vector<Target>;

Targets fabric_targets();
Targets wire_targets();
Targets storage_targets();
Targets segment_targets();
Targets text_targets();
Targets gpu_file_targets();
Targets all_targets();

class BrokenProperty : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

/// Throws BrokenProperty, also if `holds` throws: that error must not pass for a refusal.
void require(const std::string& property, const std::function<bool()>& holds);

/// What a reader has accepted must not be refused by weftd, along with the rest of its batch.
void require_sendable(std::vector<Record> records);

/// Seeds from files below tests/fixtures.
std::function<Seeds()> fixtures(const std::vector<std::string>& names);
std::string fixture(const std::string& name);

/// Writes a file into a folder that lasts as long as the process, and returns its path.
std::string scratch_file(const std::string& name, std::string_view contents);

}  // namespace weft::fuzz
