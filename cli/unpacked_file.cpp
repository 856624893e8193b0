#include "cli/unpacked_file.h"

#include <fmt/format.h>
#include <openssl/evp.h>
#include <zstd.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>
#include <utility>
#define ZLIB_CONST
#include <zlib.h>

#include "cli/import_files.h"
#include "runtime/failure.h"

namespace weft::cli {
namespace {

constexpr std::size_t kChunk = 1 << 20;
const std::string kRemedy = "copy the whole file again";

/// Undoes the compression that a file's first bytes show, if any.
class Unpacker {
 public:
  explicit Unpacker(std::string_view start) : is_gzip_(start.starts_with("\x1f\x8b")) {
    constexpr int kGzipWindow = 16 + MAX_WBITS;
    if (is_gzip_) inflateInit2(&gzip_, kGzipWindow);
    if (start.starts_with("\x28\xb5\x2f\xfd")) zstd_ = ZSTD_createDStream();
  }
  Unpacker(const Unpacker&) = delete;
  Unpacker& operator=(const Unpacker&) = delete;
  ~Unpacker() {
    if (is_gzip_) inflateEnd(&gzip_);
    ZSTD_freeDStream(zstd_);
  }

  /// Takes from the front of `packed`. The result is valid until the next call.
  std::string_view unpack(std::string_view& packed) {
    if (packed.empty() && is_between_frames_) return {};
    if (zstd_ != nullptr) return unpack_zstd(packed);
    return is_gzip_ ? unpack_gzip(packed) : std::exchange(packed, {});
  }

  bool may_end() const { return is_between_frames_; }

 private:
  std::string_view unpack_gzip(std::string_view& packed) {
    gzip_.next_in = reinterpret_cast<const Bytef*>(packed.data());
    gzip_.avail_in = packed.size();
    gzip_.next_out = reinterpret_cast<Bytef*>(out_.data());
    gzip_.avail_out = out_.size();
    const int status = inflate(&gzip_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
      throw Failure("its gzip data is damaged", kRemedy);
    }
    packed.remove_prefix(packed.size() - gzip_.avail_in);
    is_between_frames_ = status == Z_STREAM_END;
    if (is_between_frames_) inflateReset(&gzip_);
    return {out_.data(), out_.size() - gzip_.avail_out};
  }

  std::string_view unpack_zstd(std::string_view& packed) {
    ZSTD_inBuffer in{packed.data(), packed.size(), 0};
    ZSTD_outBuffer out{out_.data(), out_.size(), 0};
    const std::size_t status = ZSTD_decompressStream(zstd_, &out, &in);
    if (ZSTD_isError(status) != 0) throw Failure("its zstd data is damaged", kRemedy);
    packed.remove_prefix(in.pos);
    is_between_frames_ = status == 0;
    return {out_.data(), out.pos};
  }

  bool is_gzip_;
  z_stream gzip_{};
  ZSTD_DStream* zstd_ = nullptr;
  bool is_between_frames_ = true;
  std::string out_ = std::string(kChunk, '\0');
};

std::unique_ptr<std::istream> open(const std::string& path) {
  // A pipe was read whole in order to recognise it.
  if (path == "-" || !std::filesystem::is_regular_file(path)) {
    return std::make_unique<std::istringstream>(read_input(path));
  }
  auto file = std::make_unique<std::ifstream>(path, std::ios::binary);
  if (!*file) throw std::system_error(errno, std::generic_category(), "cannot read " + path);
  return file;
}

}  // namespace

struct UnpackedFile::State {
  std::unique_ptr<std::istream> file;
  std::string buffer = std::string(kChunk, '\0');
  std::string_view packed;
  std::unique_ptr<Unpacker> unpacker;
  std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> hash{EVP_MD_CTX_new(), EVP_MD_CTX_free};

  bool refill() {
    file->read(buffer.data(), kChunk);
    if (file->bad()) throw std::system_error(errno, std::generic_category(), "cannot read it");
    packed = std::string_view{buffer}.substr(0, file->gcount());
    return !packed.empty();
  }
};

UnpackedFile::UnpackedFile(const std::string& path) : state_(std::make_unique<State>()) {
  state_->file = open(path);
  state_->refill();
  state_->unpacker = std::make_unique<Unpacker>(state_->packed);
  EVP_DigestInit_ex(state_->hash.get(), EVP_sha256(), nullptr);
}

UnpackedFile::~UnpackedFile() = default;

std::string_view UnpackedFile::next() {
  std::string_view part;
  while ((part = state_->unpacker->unpack(state_->packed)).empty()) {
    if (!state_->packed.empty() || state_->refill()) continue;
    if (state_->unpacker->may_end()) return {};
    throw Failure("its compressed data is cut short", kRemedy);
  }
  EVP_DigestUpdate(state_->hash.get(), part.data(), part.size());
  return part;
}

std::string UnpackedFile::digest() {
  while (!next().empty()) {
  }
  std::array<unsigned char, 32> sum{};
  EVP_DigestFinal_ex(state_->hash.get(), sum.data(), nullptr);
  return fmt::format("{:02x}", fmt::join(sum, ""));
}

std::string unpacked_head(std::string_view head) try {
  return std::string{Unpacker{head}.unpack(head)};
} catch (const Failure&) {
  return {};
}

}  // namespace weft::cli
