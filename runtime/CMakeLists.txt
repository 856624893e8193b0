weft_library(weft_runtime
  SOURCES compression.cpp files.cpp log.cpp stop_signal.cpp
  USES weft_model fmt::fmt Threads::Threads
  HIDES spdlog::spdlog PkgConfig::zstd)

# Apart, because CLI11 is slow to compile and only each program's main file needs it.
weft_library(weft_command_line SOURCES command_line.cpp USES weft_runtime CLI11::CLI11)
target_compile_definitions(weft_command_line PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
