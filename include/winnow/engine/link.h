#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "winnow/base/bytes.h"
#include "winnow/base/pinned.h"

namespace winnow {

// The kernel copies this much in about a slice.
inline constexpr std::size_t kLargestTransfer = 2 * kMiB;

// Who is at the other end of a link.
struct Peer {
  std::string address;
  std::string local_address;
  int descriptor = -1;
  bool is_unix = false;
  bool is_local = true;
};

// The byte stream to one client. Nothing here waits. Destroying it closes it.
class Link : Pinned {
 public:
  virtual ~Link() = default;

  // Whether receive() may have bytes, or the end, to report.
  virtual bool readable() const = 0;
  virtual bool writable() const = 0;
  // Whether the peer is known to have closed, perhaps behind bytes that are still to be received.
  virtual bool is_ending() const = 0;

  // Both return how many bytes moved, which may be 0, or nothing if that direction has ended.
  virtual std::optional<std::size_t> receive(std::span<char> room) = 0;
  virtual std::optional<std::size_t> send(std::string_view bytes) = 0;
  // As send() of them all joined.
  virtual std::optional<std::size_t> send_pieces(std::span<const std::string_view> pieces) {
    std::size_t total = 0;
    for (const std::string_view piece : pieces) {
      const std::optional<std::size_t> size = send(piece);
      if (!size) return std::nullopt;
      total += *size;
      if (*size < piece.size()) break;
    }
    return total;
  }
};

}  // namespace winnow
