#include "web/encoded_body.h"

#include <algorithm>

#include "runtime/compression.h"

namespace weft::web {
namespace {

/// A weight such as `zstd;q=0` may be a refusal, so only the bare name counts.
bool accepts_zstd(const Request& request) {
  std::string codings = "," + std::string{request.header("accept-encoding")} + ",";
  std::erase(codings, ' ');
  return codings.find(",zstd,") != std::string::npos;
}

}  // namespace

EncodedBody::EncodedBody(std::string plain) : plain_(std::move(plain)), zstd_(compress(plain_)) {}

Response EncodedBody::in(Response response, const Request& request) const {
  const bool compressed = zstd_.size() < plain_.size() && accepts_zstd(request);
  response.body = compressed ? zstd_ : plain_;
  response.headers.emplace_back("Vary", "Accept-Encoding");
  if (compressed) response.headers.emplace_back("Content-Encoding", "zstd");
  return response;
}

}  // namespace weft::web
