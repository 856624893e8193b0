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
  const std::string bytes = plain_text(saved);
  const std::string text = valid_text(bytes);
  if (const auto start = find_job_json(text)) return read_job_json(text, *start);
  // Slurm aligns columns by bytes, and may cut a name inside a character. Mending would shift them.
  return holds_job_records(text) ? read_job_records(text) : read_job_table(bytes);
}

}  // namespace weft::formats
