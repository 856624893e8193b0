# The script behind weft_embed() in Targets.cmake.

file(GLOB_RECURSE names RELATIVE ${DIRECTORY} ${DIRECTORY}/*)
list(SORT names)
set(entries "")
foreach(name IN LISTS names)
  file(READ ${DIRECTORY}/${name} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND entries "      {\"${name}\", \"${escaped}\"sv},\n")
endforeach()

string(REGEX MATCH "^(.*)::([^:]+)$" _ ${FUNCTION})
file(WRITE ${OUTPUT} "#include <vector>

#include \"runtime/embedded_file.h\"

namespace ${CMAKE_MATCH_1} {

EmbeddedFiles ${CMAKE_MATCH_2}() {
  using namespace std::string_view_literals;
  static const std::vector<EmbeddedFile> files{
${entries}  };
  return files;
}

}
")
