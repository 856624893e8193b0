#include "storage/label_store.h"

namespace weft::storage {

void store_label(Connection& sql, Guid node, const Label& label) {
  sql.query("DELETE FROM labels WHERE guid = $1", {to_string(node)});
  if (label == Label{}) return;
  sql.query("INSERT INTO labels VALUES ($1, $2, $3)", {to_string(node), label.name, label.host});
}

std::map<Guid, Label> load_labels(Connection& sql) {
  std::map<Guid, Label> labels;
  for (const Row& row : sql.query("SELECT guid, name, host FROM labels")) {
    labels[parse_guid(row[0].text()).value()] = {row[1].text(), row[2].text()};
  }
  return labels;
}

}  // namespace weft::storage
