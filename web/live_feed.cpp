#include "web/live_feed.h"

#include "web/link_load.h"

namespace weft::web {

struct LiveFeed::Frame {
  Frame(const FabricView& view, const Frame* before)
      : number(before ? before->number + 1 : 0),
        source(view.ports),
        version(view.layout->version),
        load(view),
        changes(before ? load.changes_since(before->load) : std::nullopt) {}

  /// Written only if a client is new or has fallen behind.
  const std::string& snapshot() const {
    std::call_once(written_, [this] { snapshot_ = load.snapshot(); });
    return snapshot_;
  }

  std::uint64_t number;
  std::weak_ptr<const std::vector<PortState>> source;
  std::string version;
  LinkLoad load;
  std::optional<std::string> changes;  ///< Since the frame before.

 private:
  mutable std::once_flag written_;
  mutable std::string snapshot_;
};

class LiveFeed::Watcher : public Stream {
 public:
  Watcher(LiveFeed& feed, std::optional<std::string> fabric)
      : feed_(feed), fabric_(std::move(fabric)) {}

  std::shared_ptr<const std::string> next() override {
    if (!fabric_) {
      const auto views = feed_.fabrics_.live_views();
      if (views.empty()) return nullptr;
      fabric_ = views[0].name;
    }
    const auto frame = feed_.latest(*fabric_);
    if (sent_ == frame->number) return nullptr;
    const bool in_step = sent_ && *sent_ + 1 == frame->number && frame->changes;
    sent_ = frame->number;
    return {frame, in_step ? &*frame->changes : &frame->snapshot()};
  }

 private:
  LiveFeed& feed_;
  std::optional<std::string> fabric_;
  std::optional<std::uint64_t> sent_;
};

std::shared_ptr<Stream> LiveFeed::watch(const std::optional<std::string>& fabric) {
  if (fabric) latest(*fabric);
  return std::make_shared<Watcher>(*this, fabric);
}

std::shared_ptr<const LiveFeed::Frame> LiveFeed::latest(const std::string& fabric) {
  const std::lock_guard lock{mutex_};
  const FabricView view = fabrics_.view(fabric, std::nullopt, Detail::kCounters);
  auto& frame = frames_[fabric];
  if (frame && frame->source.lock() == view.ports && frame->version == view.layout->version)
    return frame;
  frame = std::make_shared<const Frame>(view, frame.get());
  return frame;
}

}  // namespace weft::web
