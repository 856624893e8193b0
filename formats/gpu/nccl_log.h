#pragma once

#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <tuple>

#include "formats/scanner.h"
#include "model/gpu/activity.h"

namespace weft::formats {

/// Follows NCCL's debug lines, in which many threads' stories are interleaved.
class NcclLog {
 public:
  /// Takes a line from where find_nccl_debug() says.
  void read(std::string_view line);

  /// By host.
  std::map<std::string, gpu::Activity> finish();
  /// Calls on communicators whose creation the log does not show.
  std::uint64_t unplaced_calls() const { return unplaced_calls_; }

 private:
  /// One rank's side of a communicator.
  struct Side {
    std::string host;
    gpu::Member member;
    bool rings_use_nvlink = false;
    std::map<std::pair<Rank, std::string>, std::uint64_t> connections;  ///< A bit for each channel.
    std::map<gpu::Calls::Key, gpu::Tally> calls;
    std::map<std::pair<std::string, std::uint8_t>, gpu::Calls::Key>
        choices;  ///< By operation and size.
  };

  struct Process {
    std::map<std::uint32_t, Side*> being_made;  ///< By thread.
    std::map<std::uint64_t, Side*> by_address;
    std::map<int, Side*> last_used;                     ///< By CUDA's number for the GPU.
    std::map<std::pair<int, std::uint32_t>, int> made;  ///< How many of each GPU and size.
  };

  /// Who wrote the line that is being read.
  struct Writer {
    std::string host;
    std::uint32_t pid = 0;
    std::uint32_t thread = 0;
    int device = 0;
    Process* process = nullptr;
  };

  Side& being_made();
  Side* sender(Rank rank) const;
  void read_message(std::string_view message);
  void read_creation(std::string_view message);
  gpu::CommunicatorId id_of(std::string_view message, const Side& side) const;
  void read_channel(Scanner& scanner);
  void read_trees(Scanner& scanner);
  void read_call(std::string_view operation, std::string_view message);
  void read_choice(std::string_view operation, Scanner& scanner) const;

  std::deque<Side> sides_;
  std::map<std::pair<std::string, std::uint32_t>, Process> processes_;
  Writer writer_;
  std::uint64_t unplaced_calls_ = 0;
};

}  // namespace weft::formats
