#include "cli/screen.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>

namespace weft::cli {
namespace {

// The alternate screen, the cursor, and the wrapping of long lines.
constexpr std::string_view kEnter = "\x1b[?1049h\x1b[?25l\x1b[?7l";
constexpr std::string_view kLeave = "\x1b[?7h\x1b[?25h\x1b[?1049l";

void put(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

}  // namespace

Screen::Screen() {
  if (termios settings{}; tcgetattr(STDIN_FILENO, &settings) == 0) {
    keyboard_ = settings;
    settings.c_lflag &= ~tcflag_t{ICANON | ECHO};
    // Either would leave the shell on this screen.
    settings.c_cc[VSUSP] = settings.c_cc[VQUIT] = _POSIX_VDISABLE;
    tcsetattr(STDIN_FILENO, TCSANOW, &settings);
  }
  put(kEnter);
}

Screen::~Screen() {
  put(kLeave);
  if (keyboard_) tcsetattr(STDIN_FILENO, TCSAFLUSH, &*keyboard_);
}

std::size_t Screen::rows() const {
  winsize size{};
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 ? size.ws_row : 24;
}

void Screen::draw(std::string_view text) const {
  std::string frame;
  for (std::size_t row = 1, last = rows(); row <= last; ++row) {
    const std::string_view line = text.substr(0, text.find('\n'));
    frame += fmt::format("\x1b[{};1H\x1b[K{}", row, line);
    text.remove_prefix(std::min(text.size(), line.size() + 1));
  }
  put(frame);
}

bool Screen::wait(std::chrono::milliseconds time) const {
  std::array<pollfd, 2> watched{{{stop_.fd(), POLLIN}, {keyboard_ ? STDIN_FILENO : -1, POLLIN}}};
  if (poll(watched.data(), watched.size(), static_cast<int>(time.count())) <= 0) return true;
  char key = 0;
  return watched[0].revents == 0 && read(STDIN_FILENO, &key, 1) == 1 && key != 'q' && key != 'Q';
}

}  // namespace weft::cli
