#pragma once

#include <filesystem>
#include <memory>

struct ssl_ctx_st;  // NOLINT(readability-identifier-naming): OpenSSL's SSL_CTX.

namespace weft::web {

/// Both in PEM. The certificate's file may go on with its chain.
struct Certificate {
  std::filesystem::path chain;
  std::filesystem::path key;
};

using TlsContext = std::shared_ptr<ssl_ctx_st>;

/// For serving TLS 1.2 and 1.3. Throws Failure, which names the file.
TlsContext load_certificate(const Certificate& certificate);

}  // namespace weft::web
