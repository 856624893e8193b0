#include "model/gpu/picture.h"

#include <array>

namespace weft::gpu {

std::string to_string(const End& end) {
  const std::string prefix = end.host.empty() ? "" : end.host + '/';
  if (end.kind == End::Kind::kHost) return prefix + "host";
  return prefix + (end.kind == End::Kind::kGpu ? "gpu" : "rank") + std::to_string(end.number);
}

std::string_view to_string(Warning::Kind kind) {
  constexpr std::array kNames{"sockets", "no_gpudirect", "lost_channels", "straggler",
                              "link_errors"};
  return kNames.at(static_cast<std::size_t>(kind));
}

}  // namespace weft::gpu
