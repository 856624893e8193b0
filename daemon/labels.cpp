#include "daemon/labels.h"

#include "storage/label_store.h"

namespace weft::daemon {

void Labels::set(Guid node, const Label& label) {
  const std::lock_guard one_at_a_time{storing_};
  auto labels = database_.transact([&](storage::Connection& sql) {
    storage::store_label(sql, node, label);
    return storage::load_labels(sql);
  });
  const std::lock_guard lock{mutex_};
  Naming naming = *live_.naming();
  naming.labels = std::move(labels);
  live_.rename(std::move(naming));
  on_change_();
}

void Labels::settle(std::map<Guid, AdapterHome> homes) {
  const std::lock_guard lock{mutex_};
  Naming naming = *live_.naming();
  if (naming.homes == homes) return;
  naming.homes = std::move(homes);
  live_.rename(std::move(naming));
  on_change_();
}

void Labels::set_rules(Naming rules) {
  const std::lock_guard lock{mutex_};
  const auto held = live_.naming();
  rules.labels = held->labels;
  rules.homes = held->homes;
  live_.rename(std::move(rules));
  on_change_();
}

}  // namespace weft::daemon
