#include "formats/gpu/trace_splitter.h"

#include <fmt/core.h>

namespace weft::formats {
namespace {

const std::string kRemedy = "import the whole trace, as the profiler exported it";

class Splitter {
 public:
  using Take = std::function<void(std::string_view)>;

  Splitter(const Take& on_event, const Take& on_member)
      : on_event_(on_event), on_member_(on_member) {}

  void read(std::string_view chunk) {
    chunk_ = chunk;
    start_ = 0;
    for (at_ = 0; at_ < chunk.size(); ++at_) {
      const char c = chunk[at_];
      if (in_text_) {
        in_text_ = c != '"' || escaped_;
        escaped_ = c == '\\' && !escaped_;
      } else if (c == '"') {
        in_text_ = true;
      } else if (c == '{' || c == '[') {
        open(c);
      } else if (c == '}' || c == ']') {
        close(c);
      } else if (c == ',' && closers_.size() == 1 && events_depth_ == 0) {
        hand_over(on_member_, at_);
      }
    }
    gather(chunk.size());
    offset_ += chunk.size();
  }

  void finish() const {
    if (!has_ended_)
      throw BadGpuFile(fmt::format("the trace is cut short after {} bytes", offset_), kRemedy);
  }

 private:
  static constexpr std::size_t kLargestPiece = 16 << 20;
  static constexpr std::size_t kDeepest = 64;

  void open(char c) {
    if (has_ended_ || closers_.size() == kDeepest) fail();
    const std::size_t depth = closers_.size();
    closers_ += c == '{' ? '}' : ']';
    if (depth == 1 && c == '[' && events_depth_ == 0) {
      gather(at_);
      if (piece_.find("\"traceEvents\"") != std::string::npos) events_depth_ = 2;
    } else if (depth == 0) {
      if (c == '[') events_depth_ = 1;
      restart(at_ + 1);
    } else if (depth == events_depth_) {
      restart(at_);
    }
  }

  void close(char c) {
    if (!closers_.ends_with(c)) fail();
    closers_.pop_back();
    const std::size_t depth = closers_.size();
    has_ended_ = depth == 0;
    if (depth + 1 == events_depth_) {
      events_depth_ = 0;
      restart(at_ + 1);
    } else if (depth == 0) {
      hand_over(on_member_, at_);
    } else if (depth == events_depth_) {
      hand_over(on_event_, at_ + 1);
    }
  }

  void gather(std::size_t end) {
    if (piece_.size() <= kLargestPiece) piece_ += chunk_.substr(start_, end - start_);
    start_ = end;
  }

  void hand_over(const Take& take, std::size_t end) {
    gather(end);
    if (piece_.size() <= kLargestPiece) take(piece_);
    restart(at_ + 1);
  }

  void restart(std::size_t start) {
    piece_.clear();
    start_ = start;
  }

  [[noreturn]] void fail() const {
    throw BadGpuFile(fmt::format("the trace is not JSON at byte {}", offset_ + at_), kRemedy);
  }

  const Take& on_event_;
  const Take& on_member_;
  std::string_view chunk_;
  std::size_t offset_ = 0;  ///< Of the chunk in the file.
  std::size_t at_ = 0;
  std::size_t start_ = 0;  ///< Of what the piece has yet to take from the chunk.
  std::string piece_;
  std::string closers_;
  std::size_t events_depth_ = 0;  ///< Inside the list of events; otherwise 0.
  bool in_text_ = false;
  bool escaped_ = false;
  bool has_ended_ = false;
};

}  // namespace

void split_trace(const NextChunk& next, const std::function<void(std::string_view)>& on_event,
                 const std::function<void(std::string_view)>& on_member) {
  Splitter splitter{on_event, on_member};
  for (std::string_view chunk = next(); !chunk.empty(); chunk = next()) splitter.read(chunk);
  splitter.finish();
}

}  // namespace weft::formats
