#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "model/gpu/activity.h"

// An Activity as bytes, for batches and the database alike: see docs/formats/gpu-activity.md.

namespace weft::gpu {

class BadActivity : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// It has a value of an enumeration that only a later release knows.
class NewerActivity : public BadActivity {
 public:
  using BadActivity::BadActivity;
};

std::string pack(const Activity& activity);

/// Trusts nothing in `bytes`. Text comes back as valid UTF-8. Throws BadActivity.
Activity unpack(std::string_view bytes);
/// The same, within `room` bytes of memory, from which it takes what its rows and texts need.
Activity unpack(std::string_view bytes, std::size_t& room);

}  // namespace weft::gpu
