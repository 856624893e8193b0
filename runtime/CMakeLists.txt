weft_library(weft_runtime
  EXCEPT command_line.cpp configuration.cpp munge.cpp
  USES weft_model fmt::fmt Threads::Threads
  HIDES spdlog::spdlog PkgConfig::zstd tomlplusplus::tomlplusplus)

# Apart, because CLI11 is slow to compile and only each program's main file needs it.
add_library(weft_command_line STATIC command_line.cpp configuration.cpp)
target_link_libraries(weft_command_line PUBLIC weft_runtime CLI11::CLI11)
weft_sanitize(weft_command_line)
target_compile_definitions(weft_command_line PRIVATE WEFT_VERSION="${PROJECT_VERSION}")

# Apart, so that only weft and weftd need libmunge.
pkg_check_modules(munge REQUIRED IMPORTED_TARGET munge)
add_library(weft_munge STATIC munge.cpp)
target_link_libraries(weft_munge PRIVATE weft_runtime PkgConfig::munge)
weft_sanitize(weft_munge)
