#include "winnow/base/digests.h"

#include <fmt/format.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/rand.h>

#include <stdexcept>
#include <vector>

namespace winnow {
namespace {

std::string hex_digest(const EVP_MD* kind, std::string_view bytes) {
  unsigned char digest[EVP_MAX_MD_SIZE];
  unsigned size = 0;
  if (EVP_Digest(bytes.data(), bytes.size(), digest, &size, kind, nullptr) != 1)
    throw std::runtime_error("OpenSSL cannot hash");
  return fmt::format("{:02x}", fmt::join(digest, digest + size, ""));
}

}  // namespace

std::string sha1_of(std::string_view bytes) { return hex_digest(EVP_sha1(), bytes); }

std::string sha256_of(std::string_view bytes) { return hex_digest(EVP_sha256(), bytes); }

bool are_same_digests(std::string_view a, std::string_view b) {
  return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

std::string random_id(const std::function<std::uint64_t()>& entropy) {
  constexpr std::size_t kDigits = 40;
  std::string id;
  while (id.size() < kDigits) id += fmt::format("{:016x}", entropy());
  return id.substr(0, kDigits);
}

std::string secret_hex_digits(std::size_t count) {
  std::vector<unsigned char> bytes((count + 1) / 2);
  if (RAND_bytes(bytes.data(), static_cast<int>(bytes.size())) != 1)
    throw std::runtime_error("OpenSSL has no randomness");
  return fmt::format("{:02x}", fmt::join(bytes, "")).substr(0, count);
}

}  // namespace winnow
