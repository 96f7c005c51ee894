#include "winnow/persistence/payload.h"

#include "winnow/base/log.h"
#include "winnow/persistence/rdb_values.h"

namespace winnow {
namespace {

struct Unsealed {
  std::string_view body;
  std::uint16_t version;
};

// Any version is accepted, since a type keeps its form in all later ones.
Result<Unsealed> unseal(std::string_view payload) {
  constexpr std::size_t kFooter = sizeof(std::uint16_t) + sizeof(std::uint64_t);
  const std::size_t checked = payload.size() - sizeof(std::uint64_t);
  if (payload.size() < kFooter ||
      load<std::uint64_t>(payload.data() + checked) != rdb_checksum(payload.substr(0, checked))) {
    return ErrorText{"ERR DUMP payload version or checksum are wrong"};
  }
  const std::string_view body = payload.substr(0, payload.size() - kFooter);
  return Unsealed{body, load<std::uint16_t>(body.end())};
}

}  // namespace

std::string seal_payload(std::string body, std::uint16_t version) {
  body += bytes_of(version);
  body += bytes_of(rdb_checksum(body));
  return body;
}

std::string dump_value(Value value, const SnapshotSettings& settings, const Timeline& time) {
  const RdbType type = rdb_type_of(value, settings.dialect);
  RdbWriter out;
  out.type(type);
  write_value(out, value, type, time);
  Compressor compressor;
  const bool has_field_ttls = type == RdbType::ExpiringHash || type == RdbType::ValkeyExpiringHash;
  return seal_payload(std::string(settings.compresses ? compressor.compress(out) : out.bytes()),
                      rdb_version_for(has_field_ttls, settings.dialect));
}

Status restore_value(std::string_view payload, std::size_t longest_string, const Timeline& time, DetachedValue& value) {
  Result<Unsealed> unsealed = unseal(payload);
  if (!unsealed) return unsealed.error();
  RdbReader in(unsealed->body, longest_string);
  read_value(in, static_cast<RdbType>(in.byte()), unsealed->version, time, value);
  in.require(!is_emptied(value.value()), "a collection is empty");
  const Status read = in.finish();
  if (read) return {};
  log::verbose("RESTORE refuses a payload: {}", read.message());
  return ErrorText{"ERR Bad data format"};
}

std::string dump_libraries(const std::vector<std::string_view>& sources) {
  RdbWriter out;
  out.libraries(sources);
  return seal_payload(std::string(out.bytes()), kCommonRdbVersion);
}

std::string libraries_as_file(const std::vector<std::string_view>& sources) {
  RdbWriter out;
  out.header(kCommonRdbVersion);
  out.libraries(sources);
  out.type(RdbType::End);
  return std::string(out.bytes()).append(bytes_of(rdb_checksum(out.bytes())));
}

Result<std::vector<std::string>> restore_libraries(std::string_view payload, std::size_t longest_string) {
  Result<Unsealed> unsealed = unseal(payload);
  if (!unsealed) return unsealed.error();
  std::vector<std::string> sources;
  std::string scratch;
  for (RdbReader in(unsealed->body, longest_string); !in.done();) {
    if (static_cast<RdbType>(in.byte()) != RdbType::Library) return ErrorText{"ERR given type is not a function"};
    sources.emplace_back(in.string(scratch));
    if (in.failed()) return ErrorText{"ERR Failed loading library payload"};
  }
  return sources;
}

}  // namespace winnow
