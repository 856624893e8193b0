#pragma once

#include <map>
#include <string>
#include <vector>

#include "tests/bench/accuracy/score.h"

namespace weft::accuracy {

/// One mode's scores.
struct Column {
  Mode mode;
  Score total;
  std::map<std::string, Score> by_trouble;
  std::map<std::string, Score> by_family;
};

/// Each figure beside its target.
void print_table(const std::vector<Column>& columns);
void print_breakdown(const Column& column);

/// The truth beside the answer.
void print_case(const Case& drawn, const Truth& truth, const Answer& answer);

/// The fabric's flags, the scenario and the answer, for a test that plays the case in real time.
std::string to_json(const Case& drawn, const Answer& answer);

}  // namespace weft::accuracy
