#include "winnow/engine/leased_strings.h"

#include <algorithm>
#include <vector>

namespace winnow {

void LeasedStrings::add(std::size_t place, Leases::Lease start, std::size_t size) {
  items_.push_back({place - last_place_, std::move(start), size});
  last_place_ = place;
  bytes_ += size;
}

void LeasedStrings::drop_past(std::size_t size) {
  for (; last_place_ + bytes_ > size; items_.pop_back()) {
    last_place_ -= items_.back().output_before;
    bytes_ -= items_.back().size;
  }
}

std::optional<std::size_t> LeasedStrings::send(ByteBuffer& output, Link& link) {
  std::vector<std::string_view> pieces;
  std::size_t room = kLargestTransfer;
  const auto gather = [&](std::string_view piece) {
    if (room > 0) room -= pieces.emplace_back(piece.substr(0, room)).size();
  };
  std::string_view rest = output.view();
  for (auto item = items_.begin(); item != items_.end() && room > 0; ++item) {
    gather(rest.substr(0, item->output_before));
    gather({item->start.get() + item->sent, item->size - item->sent});
    rest.remove_prefix(item->output_before);
  }
  gather(rest);

  const std::optional<std::size_t> size = link.send_pieces(pieces);
  consume(output, size.value_or(0));
  return size;
}

void LeasedStrings::consume(ByteBuffer& output, std::size_t size) {
  for (; !items_.empty(); items_.pop_front()) {
    Item& item = items_.front();
    const std::size_t of_output = std::min(size, item.output_before);
    const std::size_t of_string = std::min(size - of_output, item.size - item.sent);
    output.consume(of_output);
    item.output_before -= of_output;
    last_place_ -= of_output;
    item.sent += of_string;
    size -= of_output + of_string;
    if (item.sent < item.size) return;
    bytes_ -= item.size;
  }
  output.consume(size);
}

}  // namespace winnow
