#include "web/job_cursor.h"

#include <fmt/core.h>

#include <boost/algorithm/hex.hpp>
#include <boost/crc.hpp>
#include <sstream>

namespace weft::web {

std::string to_text(const JobCursor& cursor, const JobSearch& search) {
  const std::string place = fmt::format("{}.{}.{}", unix_ms(cursor.as_of), cursor.serial,
                                        boost::algorithm::hex_lower(cursor.key));
  boost::crc_32_type check;
  check.process_bytes(place.data(), place.size());
  check.process_byte(static_cast<unsigned char>(search.sort));
  check.process_byte(search.descending ? 1 : 0);
  return fmt::format("{}.{:08x}", place, check.checksum());
}

std::optional<JobCursor> parse_cursor(const std::string& text, const JobSearch& search) try {
  std::istringstream in{text};
  std::int64_t as_of = 0;
  std::string key;
  char dot = 0;
  JobCursor cursor;
  std::getline(in >> as_of >> dot >> cursor.serial >> dot, key, '.');
  if (as_of < 0 || as_of > unix_ms(kLatestTime)) return std::nullopt;
  cursor.as_of = from_unix_ms(as_of);
  cursor.key = boost::algorithm::unhex(key);
  return to_text(cursor, search) == text ? std::optional{cursor} : std::nullopt;
} catch (const boost::algorithm::hex_decode_error&) {
  return std::nullopt;
}

}  // namespace weft::web
