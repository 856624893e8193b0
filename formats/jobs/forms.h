#pragma once

#include "formats/jobs/listing.h"

// The forms that listing.h chooses among. Each takes plain_text(), and may throw FormatError.

namespace weft::formats {

/// Where the JSON begins, if there is any and it is about jobs.
std::optional<std::size_t> find_job_json(std::string_view text);
JobListing read_job_json(std::string_view text, std::size_t start);

bool holds_job_records(std::string_view text);
JobListing read_job_records(std::string_view text);

/// With a header or without.
bool holds_job_table(std::string_view text);
JobListing read_job_table(std::string_view text);

}  // namespace weft::formats
