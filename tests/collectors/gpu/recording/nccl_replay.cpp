// nccl-replay PLUGIN VERSION: makes the calls of the tape on its input, as NCCL once made them.

#include <dlfcn.h>

#include <bit>
#include <iostream>
#include <map>
#include <set>
#include <sstream>

#include "collectors/gpu/nccl/interface.h"
#include "tests/collectors/gpu/recording/nccl_tape.h"

namespace {

using namespace weft::gpu_agent::nccl;

template <typename Plugin, typename Event>
class Player {
 public:
  explicit Player(void* plugin) : plugin_(*static_cast<Plugin*>(plugin)) {}

  /// The plugin's results, which must all be 0.
  int play() {
    int results = 0;
    for (std::string text; std::getline(std::cin, text);) {
      line_ = std::istringstream{text};
      const std::string call = word();
      void*& handle = handles_[word()];
      if (call == "init") results |= init(handle);
      if (call == "start") results |= start(handle);
      if (handle == nullptr) continue;  // NCCL tells no more of an event that was not wanted.
      if (call == "state") results |= record_state(handle);
      if (call == "stop") results |= plugin_.stop_event(handle);
      if (call == "finalize") results |= plugin_.finalize(handle);
    }
    return results;
  }

 private:
  std::string word() {
    std::string next;
    line_ >> next;
    return next;
  }

  template <typename T = std::uint64_t>
  T value() {
    const std::string next = word();
    std::uint64_t bits = 0;
    if (next.starts_with('#')) {
      bits = std::bit_cast<std::uint64_t>(handles_[next]);
    } else if (next.starts_with('\'')) {
      bits = std::bit_cast<std::uint64_t>(texts_.insert(next.substr(1)).first->c_str());
    } else if (!next.empty()) {
      bits = std::stoull(next);
    }
    if constexpr (std::is_pointer_v<T>) {
      return std::bit_cast<T>(bits);
    } else {
      return static_cast<T>(bits);
    }
  }

  int init(void*& context) {
    const std::uint64_t id = value();
    const int hosts = value<int>();
    const int size = value<int>();
    const int rank = value<int>();
    const char* name = value<const char*>();
    if constexpr (std::is_same_v<Plugin, ProfilerV4>) {
      return plugin_.init(&context, &mask_, name, id, hosts, size, rank, nullptr);
    } else {
      return plugin_.init(&context, id, &mask_, name, hosts, size, rank, nullptr);
    }
  }

  int start(void*& handle) {
    void* context = value<void*>();
    weft::test::EventWords words{};
    for (std::uint64_t& each : words) each = value();
    auto event = std::bit_cast<Event>(words);
    return plugin_.start_event(context, &handle, &event);
  }

  int record_state(void* handle) {
    const int state = value<int>();
    if (line_.eof()) return plugin_.record_state(handle, state, nullptr);
    std::uint64_t argument = value();
    return plugin_.record_state(handle, state, &argument);
  }

  const Plugin& plugin_;
  int mask_ = 0;
  std::istringstream line_;
  std::map<std::string, void*> handles_;
  std::set<std::string> texts_;
};

}  // namespace

int main(int argc, char** argv) {
  void* library = argc == 3 ? ::dlopen(argv[1], RTLD_NOW) : nullptr;
  if (library == nullptr) return 2;
  if (std::string_view{argv[2]} == "4")
    return Player<ProfilerV4, EventV4>{::dlsym(library, "ncclProfiler_v4")}.play();
  return Player<ProfilerV5, EventV5>{::dlsym(library, "ncclProfiler_v5")}.play();
}
