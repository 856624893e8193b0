#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

#include "web/json.h"

// The files in which weftd keeps what must not depend on the database: a JSON object to a line.

namespace weft::web {

/// A file that is absent has no lines. Returns the number of the first line that is no object, or
/// for which `visit` threw, having gone on past it; or 0. Throws std::system_error.
std::size_t read_json_lines(const std::filesystem::path& file,
                            const std::function<void(const json::object&)>& visit);

/// These throw if the field is absent or of another type. Null is empty.
std::string text_in(const json::object& line, std::string_view field);
std::optional<Time> time_in(const json::object& line, std::string_view field);

/// Once it returns, not even a power cut brings the old contents back. Throws std::system_error.
void replace_for_good(const std::filesystem::path& file, std::string_view contents);

}  // namespace weft::web
