#include "winnow/containers/run.h"

namespace winnow {
namespace {

using PartLength = std::uint32_t;
constexpr std::size_t kOutsideBody = sizeof(PartLength) + sizeof(Slot*);

Slot* slot_in(const char* body) { return load<Slot*>(body + sizeof(PartLength)); }

}  // namespace

Record Run::Iterator::read_long() const {
  const char* body = at_ + 2;
  const auto take = [&](std::size_t code) -> std::string_view {
    const char* start = body;
    if (code < kLong) return {start, body += code};
    const auto length = load<PartLength>(start);
    if (code == kLong) return {start + sizeof length, body += sizeof length + length};
    body += kOutsideBody;
    return {Account::contents(*heap_, *slot_in(start)), length};
  };
  return {take(code(0)), take(code(1))};
}

std::size_t Run::Iterator::long_size() const {
  std::size_t size = 2;
  for (const std::size_t part_code : {code(0), code(1)}) {
    if (part_code < kLong) size += part_code;
    else size += part_code == kLong ? sizeof(PartLength) + load<PartLength>(at_ + size) : kOutsideBody;
  }
  return size;
}

void Run::Iterator::release_long(Account& account) const {
  for (int part = 0; part < 2; ++part) {
    if (code(part) != kOutside) continue;
    const char* body = part == 0 ? at_ + 2 : at_ + size() - kOutsideBody;
    account.release_held(*slot_in(body), load<PartLength>(body));
    account.destroy(slot_in(body));
  }
}

std::size_t Run::body_size(std::string_view part, const Account* account) {
  if (part.size() < kLong) return part.size();
  return account != nullptr && part.size() > kLongestInside ? kOutsideBody : sizeof(PartLength) + part.size();
}

char* Run::write_part(char& code, char* to, std::string_view part, Account* account) {
  if (part.size() < kLong) {
    code = static_cast<char>(part.size());
    return copy_bytes(to, part);
  }
  store(to, static_cast<PartLength>(part.size()));
  if (account == nullptr || part.size() <= kLongestInside) {
    code = static_cast<char>(kLong);
    return copy_bytes(to + sizeof(PartLength), part);
  }
  code = static_cast<char>(kOutside);
  Slot* slot = account->make<Slot>();
  *slot = account->allocate_held(part.size(), slot);
  copy_bytes(account->contents(*slot), part);
  store(to + sizeof(PartLength), slot);
  return to + kOutsideBody;
}

char* RunSlot::splice(Account& account, const RunSlot* holder, std::size_t offset, std::size_t removed,
                      std::size_t added, std::size_t new_count) {
  const std::size_t old_size = size();
  const std::size_t new_size = old_size - removed + added;
  const std::size_t tail = old_size - offset - removed;
  char* start = account.contents(slot_);
  if (new_size == 0) {
    release_block(account);
    return start;
  }

  BlockRef ref = slot_ & kBlockRefMask;
  if (old_size > 0 && Account::held_size(old_size) == Account::held_size(new_size)) {
    if (added != removed) std::memmove(start + offset + added, start + offset + removed, tail);
  } else {
    ref = account.allocate_held(new_size, &holder->slot_);
    const char* old_start = std::exchange(start, account.contents(ref));
    copy_bytes(start, {old_start, offset});
    copy_bytes(start + offset + added, {old_start + offset + removed, tail});
    release_block(account);
  }
  slot_ = ref | Slot{new_size} << kBlockRefBits | Slot{new_count} << (kBlockRefBits + 16);
  return start + offset;
}

void RunSlot::release_block(Account& account) {
  if (size() > 0) account.release_held(slot_, size());
  slot_ = 0;
}

void RunSlot::release_all(Account& account) {
  const Run records = run(account);
  for (Run::Iterator at = records.begin(); at != records.end(); ++at) at.release(account);
  release_block(account);
}

}  // namespace winnow
