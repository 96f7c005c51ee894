#include "winnow/values/hyperloglog.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "winnow/base/vectors.h"

namespace winnow::hyperloglog {
namespace {

constexpr std::string_view kMagic = "HYLL";
constexpr std::size_t kFormAt = 4;
constexpr std::size_t kEstimateAt = 8;
constexpr unsigned kIndexBits = 14;
constexpr unsigned kRankBits = 64 - kIndexBits;
constexpr unsigned kRegisterMask = 63;
constexpr unsigned kHighestSparseValue = 32;
constexpr std::size_t kLongestValueRun = 4;

// MurmurHash64A with Redis's seed. Another hash would count migrated sketches' elements twice.
std::uint64_t murmur(std::string_view bytes) {
  constexpr std::uint64_t kMultiplier = 0xc6a4a7935bd1e995;
  const auto folded = [](std::uint64_t word) { return word ^ word >> 47; };
  std::uint64_t hash = 0xadc83b19 ^ bytes.size() * kMultiplier;
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    hash = (hash ^ folded(load<std::uint64_t>(bytes.data()) * kMultiplier) * kMultiplier) * kMultiplier;
  }
  if (!bytes.empty()) {
    std::uint64_t tail = 0;
    copy_bytes(reinterpret_cast<char*>(&tail), bytes);
    hash = (hash ^ tail) * kMultiplier;
  }
  return folded(folded(hash) * kMultiplier);
}

// Four dense registers fill three bytes.
std::uint32_t dense_group(const char* sketch, std::size_t index) {
  return load<std::uint32_t>(sketch + kHeaderSize + index / 4 * 3 - 1) >> 8;
}

unsigned dense_register(const char* sketch, std::size_t index) {
  return dense_group(sketch, index) >> (index % 4 * 6) & kRegisterMask;
}

void set_dense_register(char* sketch, std::size_t index, unsigned value) {
  const std::uint32_t group = dense_group(sketch, index) ^ (dense_register(sketch, index) ^ value) << (index % 4 * 6);
  std::memcpy(sketch + kHeaderSize + index / 4 * 3, &group, 3);
}

// Thirty-two registers: a byte each, a pair in each 16 bits, or a group of four in each 32.
using RegisterBytes [[gnu::vector_size(32)]] = std::uint8_t;
using RegisterPairs [[gnu::vector_size(32)]] = std::uint16_t;
using RegisterGroups [[gnu::vector_size(32)]] = std::uint32_t;
using HalfOfRegisters [[gnu::vector_size(16)]] = std::uint8_t;

// Each half is read from four bytes early, so that the last stays inside the sketch.
WINNOW_VECTORIZED void merge_dense(std::uint8_t* registers, const char* dense) {
  // A group's first pair starts on a byte and its second four bits into one. These bring both to the top.
  constexpr RegisterPairs kRaises = {16, 1, 16, 1, 16, 1, 16, 1, 16, 1, 16, 1, 16, 1, 16, 1};
  for (const std::uint8_t* end = registers + kRegisters; registers < end; registers += 32, dense += 24) {
    const auto low = load<HalfOfRegisters>(dense - 4);
    const auto high = load<HalfOfRegisters>(dense + 8);
    const RegisterPairs pairs = kRaises * reinterpret_cast<RegisterPairs>(__builtin_shufflevector(
                                              low, high, 4, 5, 5, 6, 7, 8, 8, 9, 10, 11, 11, 12, 13, 14, 14, 15, 20, 21,
                                              21, 22, 23, 24, 24, 25, 26, 27, 27, 28, 29, 30, 30, 31));
    const auto values = reinterpret_cast<RegisterBytes>((pairs >> 4 & 0x3f) | (pairs >> 2 & 0x3f00));
    RegisterBytes merged;
    std::memcpy(&merged, registers, sizeof merged);
    merged = merged > values ? merged : values;
    std::memcpy(registers, &merged, sizeof merged);
  }
}

// Each half fills 12 bytes. It is quicker to write 16, which all but the last may do.
WINNOW_VECTORIZED void pack_dense(const std::uint8_t* registers, char* dense) {
  const auto pack = [&](std::size_t part, std::size_t second_half_size) {
    RegisterGroups values;
    std::memcpy(&values, registers + part * 32, sizeof values);
    const RegisterGroups pairs = (values & 0x3f003f) | (values >> 2 & 0xfc00fc0);
    const auto groups = reinterpret_cast<RegisterBytes>((pairs & 0xfff) | (pairs >> 4 & 0xfff000));
    const RegisterBytes packed =
        __builtin_shufflevector(groups, groups, 0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0, 16, 17, 18, 20, 21,
                                22, 24, 25, 26, 28, 29, 30, 16, 16, 16, 16);
    std::memcpy(dense + part * 24, &packed, 16);
    std::memcpy(dense + part * 24 + 12, reinterpret_cast<const char*>(&packed) + 16, second_half_size);
  };
  constexpr std::size_t kLastPart = kRegisters / 32 - 1;
  for (std::size_t part = 0; part < kLastPart; ++part) pack(part, 16);
  pack(kLastPart, 12);
}

struct Tally {
  std::uint16_t empty = 0;
  std::uint16_t full = 0;
  std::uint64_t weight = 0;  // Of the others: each has 2 to the power of kRankBits less its value.
};

WINNOW_VECTORIZED Tally tally_of(const Registers& registers) {
  Tally tally;
  for (const std::uint8_t value : registers) {
    tally.empty = static_cast<std::uint16_t>(tally.empty + (value == 0 ? 1 : 0));
    tally.full = static_cast<std::uint16_t>(tally.full + (value == kRankBits + 1 ? 1 : 0));
  }
  using Words [[gnu::vector_size(32)]] = std::uint64_t;
  const Words heaviest = Words{} + (std::uint64_t{1} << kRankBits);
  Words weights{};
  for (std::size_t index = 0; index < kRegisters; index += sizeof(Words)) {
    Words values;
    std::memcpy(&values, registers.data() + index, sizeof values);
#pragma GCC unroll 8
    for (unsigned shift = 0; shift < 64; shift += 8) weights += heaviest >> (values >> shift & kRegisterMask);
  }
  tally.weight = weights[0] + weights[1] + weights[2] + weights[3] - (std::uint64_t{tally.empty} << kRankBits);
  return tally;
}

struct SparseRun {
  unsigned value;
  std::size_t length;

  // Takes one from the front of `bytes`. One that is cut short is longer than any sketch.
  static SparseRun take(std::string_view& bytes) {
    const auto next_byte = [&] { return static_cast<std::uint8_t>(std::exchange(bytes, bytes.substr(1))[0]); };
    const unsigned code = next_byte();
    if (code >= 0x80) return {(code >> 2 & 31) + 1, (code & 3) + 1};
    if (code < 0x40) return {0, code + 1};
    return {0, bytes.empty() ? kRegisters + 1 : ((code & 63) << 8 | next_byte()) + 1};
  }

  void append_to(std::string& bytes) const {
    for (std::size_t left = length; left > 0;) {
      const std::size_t part = value == 0 ? left : std::min(left, kLongestValueRun);
      if (value == 0 && part > 64) bytes += static_cast<char>(0x40 | (part - 1) >> 8);
      bytes += static_cast<char>(value == 0 ? part - 1 : 0x80 | (value - 1) << 2 | (part - 1));
      left -= part;
    }
  }
};

// Writes runs, joining neighbours of one value.
class SparseWriter {
 public:
  explicit SparseWriter(std::string_view start) : bytes_(start) {}

  void add(SparseRun run) {
    if (run.length == 0) return;
    if (run.value != open_.value) std::exchange(open_, {run.value, 0}).append_to(bytes_);
    open_.length += run.length;
  }
  std::string finish() {
    open_.append_to(bytes_);
    return std::move(bytes_);
  }

 private:
  std::string bytes_;
  SparseRun open_{0, 0};
};

void outdate_estimate(char* sketch) { sketch[kHeaderSize - 1] = static_cast<char>(sketch[kHeaderSize - 1] | 0x80); }

// The two series of Otmar Ertl's estimator, in "New cardinality estimation algorithms for HyperLogLog sketches".
double sigma(double x) {
  if (x == 1) return std::numeric_limits<double>::infinity();
  double sum = x;
  for (double weight = 1, before = -1; sum != before; weight *= 2) {
    x *= x;
    before = std::exchange(sum, sum + x * weight);
  }
  return sum;
}

double tau(double x) {
  if (x == 0 || x == 1) return 0;
  double sum = 1 - x;
  for (double weight = 0.5, before = -1; sum != before; weight /= 2) {
    x = std::sqrt(x);
    before = std::exchange(sum, sum - (1 - x) * (1 - x) * weight);
  }
  return sum / 3;
}

Outcome raise_sparse_register(String& sketch, std::size_t index, unsigned value, std::size_t most_sparse_bytes) {
  const std::string_view bytes = sketch.view();
  std::string_view from_previous = bytes.substr(kHeaderSize);
  std::string_view from_run = from_previous;
  std::string_view rest = from_previous;
  SparseRun run{0, 0};
  std::size_t end = 0;
  for (; end <= index; end += run.length) {
    if (rest.empty()) return Outcome::Corrupt;
    from_previous = std::exchange(from_run, rest);
    run = SparseRun::take(rest);
  }
  if (end > kRegisters) return Outcome::Corrupt;
  if (run.value >= value) return Outcome::Unchanged;

  // The run is cut in three, and its neighbours are rewritten with it so that they can join the pieces.
  SparseWriter writer({bytes.data(), from_previous.data()});
  if (from_previous.size() != from_run.size()) writer.add(SparseRun::take(from_previous));
  writer.add({run.value, index - (end - run.length)});
  writer.add({value, 1});
  writer.add({run.value, end - index - 1});
  if (!rest.empty() && static_cast<std::uint8_t>(rest[0]) >= 0x80) writer.add(SparseRun::take(rest));
  std::string edited = writer.finish().append(rest);

  if (value > kHighestSparseValue || edited.size() > most_sparse_bytes) {
    Registers registers{};
    if (!merge_into(registers, bytes)) return Outcome::Corrupt;
    registers[index] = static_cast<std::uint8_t>(value);
    encode_into(sketch, registers, 0);
    return Outcome::Changed;
  }
  outdate_estimate(edited.data());
  sketch.assign(edited);
  return Outcome::Changed;
}

}  // namespace

bool has_valid_header(std::string_view sketch) {
  if (sketch.size() < kHeaderSize || !sketch.starts_with(kMagic)) return false;
  return is_dense(sketch) ? sketch.size() == kDenseSize : sketch[kFormAt] == 1;
}

bool is_dense(std::string_view sketch) { return sketch[kFormAt] == 0; }

bool merge_into(Registers& registers, std::string_view sketch) {
  if (is_dense(sketch)) {
    merge_dense(registers.data(), sketch.data() + kHeaderSize);
    return true;
  }
  std::size_t index = 0;
  for (sketch.remove_prefix(kHeaderSize); !sketch.empty();) {
    const SparseRun run = SparseRun::take(sketch);
    if (run.length > kRegisters - index) return false;
    for (std::size_t i = 0; run.value > 0 && i < run.length; ++i)
      registers[index + i] = std::max(registers[index + i], static_cast<std::uint8_t>(run.value));
    index += run.length;
  }
  return index == kRegisters;
}

std::int64_t estimate(const Registers& registers) {
  constexpr auto kAll = static_cast<double>(kRegisters);
  const Tally tally = tally_of(registers);
  const double sum = std::ldexp(kAll * tau((kAll - tally.full) / kAll) + static_cast<double>(tally.weight),
                                -static_cast<int>(kRankBits)) +
                     kAll * sigma(tally.empty / kAll);
  return std::llround(std::min(kAll * kAll / (2 * std::numbers::ln2) / sum, 0x1p62));
}

void encode_into(String& sketch, const Registers& registers, std::size_t most_sparse_bytes) {
  std::array<char, kHeaderSize> header{};
  (sketch.size() == 0 ? kMagic : sketch.view()).copy(header.data(), header.size());
  outdate_estimate(header.data());
  if (most_sparse_bytes > 0 && std::ranges::max(registers) <= kHighestSparseValue) {
    header[kFormAt] = 1;
    SparseWriter writer({header.data(), header.size()});
    for (const std::uint8_t value : registers) writer.add({value, 1});
    if (const std::string sparse = writer.finish(); sparse.size() <= most_sparse_bytes) {
      sketch.assign(sparse);
      return;
    }
  }
  header[kFormAt] = 0;
  pack_dense(registers.data(), std::ranges::copy(header, sketch.overwrite(kDenseSize)).out);
}

std::string empty() {
  std::string sketch(kMagic);
  sketch.resize(kHeaderSize);
  sketch[kFormAt] = 1;
  outdate_estimate(sketch.data());
  SparseRun{0, kRegisters}.append_to(sketch);
  return sketch;
}

std::optional<std::int64_t> remembered_estimate(std::string_view sketch) {
  const auto count = load<std::int64_t>(sketch.data() + kEstimateAt);
  return count < 0 ? std::nullopt : std::optional(count);
}

void remember_estimate(String& sketch, std::int64_t count) { sketch.write_at(kEstimateAt, bytes_of(count)); }

Outcome add(String& sketch, std::string_view element, std::size_t most_sparse_bytes) {
  const std::uint64_t hash = murmur(element);
  const std::size_t index = hash % kRegisters;
  const auto value = static_cast<unsigned>(std::countr_zero(hash >> kIndexBits | std::uint64_t{1} << kRankBits)) + 1;
  if (!is_dense(sketch.view())) return raise_sparse_register(sketch, index, value, most_sparse_bytes);
  if (dense_register(sketch.view().data(), index) >= value) return Outcome::Unchanged;
  char* bytes = sketch.bytes(0);
  set_dense_register(bytes, index, value);
  outdate_estimate(bytes);
  return Outcome::Changed;
}

}  // namespace winnow::hyperloglog
