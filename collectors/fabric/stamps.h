#pragma once

#include <algorithm>

#include "runtime/clock.h"

namespace weft::fabric {

/// Times for successive records. weftd takes only what is newer than its own, so no two are equal.
class Stamps {
 public:
  Time next() {
    const Time present = now();
    const bool clock_put_back = last_ - present > std::chrono::seconds{1};
    last_ = clock_put_back ? present : std::max(present, last_ + Milliseconds{1});
    return last_;
  }

 private:
  Time last_;
};

}  // namespace weft::fabric
