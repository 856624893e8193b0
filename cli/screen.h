#pragma once

#include <termios.h>

#include <chrono>
#include <optional>
#include <string_view>

#include "runtime/stop_signal.h"

namespace weft::cli {

/// The whole terminal, for a view that is drawn again and again. It is put back as it was.
class Screen {
 public:
  Screen();
  ~Screen();
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;

  std::size_t rows() const;
  /// `text` is lines of printable text. What does not fit is cut off.
  void draw(std::string_view text) const;
  /// False if the user has asked to quit, by q, Ctrl-C or a signal.
  bool wait(std::chrono::milliseconds time) const;

 private:
  StopSignal stop_;
  std::optional<termios> keyboard_;  ///< As it was. Empty if the input is no terminal.
};

}  // namespace weft::cli
