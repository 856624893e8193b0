#pragma once

#include <map>
#include <string_view>
#include <tuple>
#include <vector>

#include "model/node_report.h"

namespace weft::reader {

/// Whether a file that starts like this is a rank's segment, as WEFT_OUTPUT leaves it.
bool is_profile(std::string_view head);

/// Gathers ranks' files into a report for each launch and host.
class Profile {
 public:
  /// Returns why part of the rank's data is missing; empty if none is. Throws BadSegment.
  std::string add(std::string_view contents);

  /// By job, launch and host. A rank that had not reached MPI_Finalize counts as lost.
  std::vector<NodeReport> finish() &&;

 private:
  std::map<std::tuple<JobKey, std::string, std::string>, NodeReport> reports_;
};

}  // namespace weft::reader
