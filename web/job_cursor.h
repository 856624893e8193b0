#pragma once

#include <optional>
#include <string>

#include "model/job_query.h"

// A cursor as clients see it: safe in a URL, and good only for the order that it came from.

namespace weft::web {

std::string to_text(const JobCursor& cursor, const JobSearch& search);

/// Empty if the text was altered, or is from another order.
std::optional<JobCursor> parse_cursor(const std::string& text, const JobSearch& search);

}  // namespace weft::web
