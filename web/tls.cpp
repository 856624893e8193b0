#include "web/tls.h"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include "runtime/failure.h"
#include "runtime/log.h"

namespace weft::web {
namespace {

/// The first is the cause; the rest tell how it came back up.
std::string openssl_error() {
  const unsigned long code = ERR_get_error();
  ERR_clear_error();
  if (ERR_GET_LIB(code) == ERR_LIB_SYS) return describe_errno(ERR_GET_REASON(code));
  const char* reason = ERR_reason_error_string(code);
  return reason != nullptr ? reason : "OpenSSL gives no reason";
}

}  // namespace

TlsContext load_certificate(const Certificate& certificate) {
  ERR_clear_error();
  TlsContext context{SSL_CTX_new(TLS_server_method()), SSL_CTX_free};
  SSL_CTX* tls = context.get();
  if (tls == nullptr || SSL_CTX_set_cipher_list(tls, "ECDHE+AESGCM:ECDHE+CHACHA20") != 1) {
    throw std::runtime_error("cannot set up TLS: " + openssl_error());
  }
  SSL_CTX_set_min_proto_version(tls, TLS1_2_VERSION);
  SSL_CTX_set_options(tls, SSL_OP_NO_RENEGOTIATION | SSL_OP_CIPHER_SERVER_PREFERENCE);
  // Otherwise OpenSSL would ask the terminal for a key's passphrase.
  SSL_CTX_set_default_passwd_cb(tls, [](char*, int, int, void*) { return -1; });
  if (SSL_CTX_use_certificate_chain_file(tls, certificate.chain.c_str()) != 1) {
    throw Failure(fmt::format("cannot use the certificate {}: {}", certificate.chain.string(),
                              openssl_error()),
                  "give tls_certificate a PEM file that weftd's user can read");
  }
  if (SSL_CTX_use_PrivateKey_file(tls, certificate.key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(tls) != 1) {
    throw Failure(
        fmt::format("cannot use the key {}: {}", certificate.key.string(), openssl_error()),
        "give tls_key the certificate's own key, in PEM with no passphrase, for weftd's user to "
        "read");
  }
  if (X509_cmp_current_time(X509_get0_notAfter(SSL_CTX_get0_certificate(tls))) < 0) {
    log::warning("the certificate {} has expired, and clients will refuse it",
                 certificate.chain.string());
  }
  return context;
}

}  // namespace weft::web
