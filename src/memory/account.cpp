#include "winnow/memory/account.h"

namespace winnow {

void HeldBlocks::blocks_moved(std::span<const Move> moves) {
  const auto holder_of = [&](const Move& move) {
    return reinterpret_cast<Slot*>(Account::block_of(heap_, load<Slot>(move.to)));
  };
  for (const Move& move : moves) prefetch(holder_of(move));
  for (const Move& move : moves) {
    Slot* slot = holder_of(move);
    while (Account::block_of(heap_, *slot) != move.from) ++slot;
    *slot = (*slot & ~kBlockRefMask) | heap_.ref_of(move.to);
  }
}

}  // namespace winnow
