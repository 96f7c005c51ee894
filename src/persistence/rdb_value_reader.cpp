#include <cmath>

#include "winnow/persistence/blobs.h"
#include "winnow/persistence/rdb_streams.h"
#include "winnow/values/hash.h"
#include "winnow/values/list.h"
#include "winnow/values/set.h"
#include "winnow/values/sorted_set.h"
#include "winnow/values/string.h"

namespace winnow {
namespace {

class ValueReader {
 public:
  ValueReader(RdbReader& in, const Timeline& time, DetachedValue& value) : in_(in), time_(time), value_(value) {}

  void read(RdbType type, std::uint16_t version) {
    using enum BlobForm;
    // Past the version that they share, the two families use the same numbers for different things.
    const bool is_foreign = type > RdbType::StreamWithActiveTimes &&
                            (type == RdbType::ValkeyExpiringHash) != (version >= kFirstValkeyRdbVersion);
    if (is_foreign) {
      refuse(type, version);
      return;
    }
    switch (type) {
      case RdbType::Module: in_.fail(refuse_module(in_.length())); break;
      case RdbType::String: value_.edit<String>().assign(in_.string(first_)); break;
      case RdbType::List: read_list(); break;
      case RdbType::ListZiplist: read_packed_list(value_.edit<List>(), Ziplist); break;
      case RdbType::ListOfZiplists: read_list_of_blobs(Ziplist); break;
      case RdbType::ListOfListpacks: read_list_of_blobs(Listpack); break;
      case RdbType::Set: read_set(); break;
      case RdbType::Intset: read_packed_set(Intset); break;
      case RdbType::SetListpack: read_packed_set(Listpack); break;
      case RdbType::SortedSet:
      case RdbType::SortedSetWithTextScores: read_sorted_set(type); break;
      case RdbType::SortedSetZiplist: read_packed_sorted_set(Ziplist); break;
      case RdbType::SortedSetListpack: read_packed_sorted_set(Listpack); break;
      case RdbType::Hash:
      case RdbType::ExpiringHash:
      case RdbType::ValkeyExpiringHash: read_hash(type); break;
      case RdbType::HashZipmap: read_packed_hash(Zipmap); break;
      case RdbType::HashZiplist: read_packed_hash(Ziplist); break;
      case RdbType::HashListpack: read_packed_hash(Listpack); break;
      case RdbType::ExpiringHashListpack: read_packed_hash(Listpack, true); break;
      case RdbType::Stream:
      case RdbType::StreamWithCounters:
      case RdbType::StreamWithActiveTimes:
      case RdbType::StreamWithProducers:
      case RdbType::StreamWithNacks: read_stream(in_, type, time_, value_.edit<Stream>().change()); break;
      default: refuse(type, version);
    }
  }

 private:
  void refuse(RdbType type, std::uint16_t version) {
    in_.fail(fail("Winnow has no type {} of RDB version {}", static_cast<int>(type), version));
  }
  void read_list() {
    List list = value_.edit<List>();
    in_.repeat([&] { list.insert(list.size(), in_.string(first_)); });
  }

  void read_packed_list(List list, BlobForm form) {
    for (BlobReader blob(in_, form); !blob.done();) list.insert(list.size(), blob.text());
  }

  void read_list_of_blobs(BlobForm form) {
    constexpr std::uint64_t kOneItem = 1;
    constexpr std::uint64_t kPacked = 2;
    List list = value_.edit<List>();
    in_.repeat([&] {
      const std::uint64_t node = form == BlobForm::Listpack ? in_.length() : kPacked;
      if (node == kOneItem) list.insert(list.size(), in_.string(first_));
      else if (in_.require(node == kPacked, "a list has an unknown kind of node")) read_packed_list(list, form);
    });
  }

  void add(Set& set, std::string_view member) { in_.require(set.add(member), "a set has a member twice"); }

  void read_set() {
    Set set = value_.edit<Set>();
    in_.repeat([&] { add(set, in_.string(first_)); });
  }

  void read_packed_set(BlobForm form) {
    Set set = value_.edit<Set>();
    for (BlobReader blob(in_, form); !blob.done();) add(set, blob.text());
  }

  void add(SortedSet& set, std::string_view member, std::optional<double> score) {
    if (!in_.require(score && !std::isnan(*score), "a score is not a number")) return;
    set.update(member, [&](std::optional<double> old) {
      return in_.require(!old, "a sorted set has a member twice") ? score : std::nullopt;
    });
  }

  std::optional<double> take_text_score() {
    constexpr std::uint8_t kInfinity = 254;
    constexpr std::uint8_t kMinusInfinity = 255;
    if (in_.accept(kInfinity)) return HUGE_VAL;
    if (in_.accept(kMinusInfinity)) return -HUGE_VAL;
    return parse_double(in_.take(in_.byte()));
  }

  void read_sorted_set(RdbType type) {
    SortedSet set = value_.edit<SortedSet>();
    in_.repeat([&] {
      const std::string_view member = in_.string(first_);
      add(set, member, type == RdbType::SortedSet ? std::bit_cast<double>(in_.little_endian(8)) : take_text_score());
    });
  }

  void read_packed_sorted_set(BlobForm form) {
    SortedSet set = value_.edit<SortedSet>();
    for (BlobReader blob(in_, form); !blob.done();) {
      const std::string_view member = blob.text();
      add(set, member, parse_double(blob.text()));
    }
  }

  void add(Hash& hash, const Record& field, std::optional<std::uint64_t> unix_deadline) {
    constexpr std::uint64_t kLatest = std::uint64_t{1} << 62;
    // A later one than this, in 285,000 years, is as good as never.
    constexpr Millis kLatestKept = Millis{1} << 53;
    in_.require(hash.set(field.first, field.second), "a hash has a field twice");
    if (!unix_deadline || !in_.require(*unix_deadline <= kLatest, "a field's deadline is out of range")) return;
    hash.set_deadline(field.first,
                      std::clamp<Millis>(time_.from_unix(static_cast<Millis>(*unix_deadline)), 0, kLatestKept));
  }

  void read_hash(RdbType type) {
    Hash hash = value_.edit<Hash>();
    const std::uint64_t earliest = type == RdbType::ExpiringHash ? in_.little_endian(8) : 0;
    in_.repeat([&] {
      std::optional<std::uint64_t> deadline;
      if (const std::uint64_t after = type == RdbType::ExpiringHash ? in_.length() : 0) deadline = earliest + after - 1;
      const Record field{in_.string(first_), in_.string(second_)};
      if (type == RdbType::ValkeyExpiringHash) {
        if (const std::uint64_t given = in_.little_endian(8); given != ~std::uint64_t{0}) deadline = given;
      }
      add(hash, field, deadline);
    });
  }

  void read_packed_hash(BlobForm form, bool has_deadlines = false) {
    Hash hash = value_.edit<Hash>();
    if (has_deadlines) in_.take(sizeof(Millis));  // The earliest of them.
    for (BlobReader blob(in_, form); !blob.done();) {
      const Record field{blob.text(), blob.text()};
      const auto deadline = static_cast<std::uint64_t>(has_deadlines ? blob.integer() : 0);
      add(hash, field, deadline == 0 ? std::nullopt : std::optional(deadline));
    }
  }

  RdbReader& in_;
  const Timeline& time_;
  DetachedValue& value_;
  // Room for two decoded strings.
  std::string first_;
  std::string second_;
};

}  // namespace

// An id is nine characters of six bits, and a version.
Status refuse_module(std::uint64_t id) {
  constexpr std::string_view kAlphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  std::string name;
  for (int shift = 58; shift >= 10; shift -= 6) name += kAlphabet[id >> shift & 63];
  return fail("Winnow has no modules, so it lacks the type {}", name);
}

void read_value(RdbReader& in, RdbType type, std::uint16_t version, const Timeline& time, DetachedValue& value) {
  ValueReader(in, time, value).read(type, version);
}

}  // namespace winnow
