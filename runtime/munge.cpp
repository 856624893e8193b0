#include "runtime/munge.h"

#include <munge.h>

#include <cstdlib>
#include <memory>
#include <string_view>

namespace weft::munge {
namespace {

/// Keeps out credentials that were meant for Slurm, or for anything else.
constexpr std::string_view kPayload = "weftd";

using Context = std::unique_ptr<munge_ctx, decltype(&munge_ctx_destroy)>;
using Allocation = std::unique_ptr<void, decltype(&std::free)>;

Context context_for(const std::string& socket) {
  Context context{munge_ctx_create(), munge_ctx_destroy};
  if (!context) throw std::bad_alloc{};
  if (!socket.empty()) munge_ctx_set(context.get(), MUNGE_OPT_SOCKET, socket.c_str());
  return context;
}

std::string describe(const Context& context, munge_err_t error) {
  const char* detail = munge_ctx_strerror(context.get());
  return detail != nullptr ? detail : munge_strerror(error);
}

}  // namespace

std::string credential(const std::string& socket) {
  const Context context = context_for(socket);
  char* text = nullptr;
  const munge_err_t error = munge_encode(&text, context.get(), kPayload.data(), kPayload.size());
  const Allocation owner{text, std::free};
  if (error != EMUNGE_SUCCESS) throw Absent(describe(context, error));
  return text;
}

std::uint32_t uid_in(const std::string& credential, const std::string& socket) {
  const Context context = context_for(socket);
  void* payload = nullptr;
  int length = 0;
  uid_t uid = 0;
  const munge_err_t error =
      munge_decode(credential.c_str(), context.get(), &payload, &length, &uid, nullptr);
  const Allocation owner{payload, std::free};
  if (error == EMUNGE_SOCKET) throw Absent(describe(context, error));
  if (error != EMUNGE_SUCCESS) throw BadCredential(munge_strerror(error));
  if (std::string_view{static_cast<const char*>(payload), std::size_t(length)} != kPayload) {
    throw BadCredential("it was made for another service");
  }
  return uid;
}

}  // namespace weft::munge
