#include "formats/jobs/listing.h"

#include "formats/jobs/forms.h"
#include "formats/text_file.h"
#include "model/text.h"

namespace weft::formats {

bool holds_jobs(std::string_view head) {
  const std::string text = plain_text(head);
  return find_job_json(text) || holds_job_records(text) || holds_job_table(text);
}

JobListing read_jobs(std::string_view saved) {
  const std::string text = valid_text(plain_text(saved));
  if (const auto start = find_job_json(text)) return read_job_json(text, *start);
  return holds_job_records(text) ? read_job_records(text) : read_job_table(text);
}

}  // namespace weft::formats
