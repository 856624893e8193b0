#pragma once

#include <optional>
#include <utility>

#include "collectors/fabric/engine.h"
#include "collectors/fabric/survey.h"
#include "model/records.h"

namespace weft::fabric {

/// Follows the master subnet manager: the local port says at which LID it is, and SMInfo there says
/// who it is. It must live until the engine steps no more.
class ManagerWatch {
 public:
  /// `survey` must outlive it, and may change between steps.
  ManagerWatch(Engine& engine, const Survey& survey) : engine_(engine), survey_(survey) {}
  ManagerWatch(const ManagerWatch&) = delete;
  ManagerWatch& operator=(const ManagerWatch&) = delete;

  /// Starts a look through the local port, unless one is under way.
  void look();

  /// False until the first look has ended.
  bool settled() const { return settled_; }
  const std::optional<SubnetManager>& manager() const { return manager_; }

  /// True once after each change of the manager or its LID, whether or not it answers.
  bool take_change() { return std::exchange(changed_, false); }

 private:
  void ask_manager();
  void conclude();

  Engine& engine_;
  const Survey& survey_;
  std::optional<SubnetManager> manager_;
  Lid lid_ = 0;
  Instant next_question_;
  unsigned silences_ = 0;
  bool looking_ = false;
  bool settled_ = false;
  bool changed_ = false;
};

}  // namespace weft::fabric
