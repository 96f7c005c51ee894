// The parsers of what people and clients write.

#include "fuzz/targets.h"
#include "winnow/base/glob.h"
#include "winnow/config/loader.h"
#include "winnow/config/rewriter.h"

namespace winnow::test {
namespace {

std::pair<std::string, std::string> first_line_and_rest(std::string_view input) {
  const std::size_t end = std::min(input.find('\n'), input.size());
  return {std::string(input.substr(0, end)), std::string(input.substr(std::min(end + 1, input.size())))};
}

// Requests are the same however they are cut into packets.
class RespTarget final : public FuzzTarget {
  void check(std::string_view input) override {
    const std::vector<std::string> whole = parse_in_pieces(input, input.size());
    for (const std::size_t piece : {1U, 7U}) EXPECT_EQ(parse_in_pieces(input, piece), whole);
  }

  static std::vector<std::string> parse_in_pieces(std::string_view input, std::size_t piece) {
    std::vector<std::string> requests;
    std::vector<char> buffer;
    PartialRequest partial;
    ParsedWords words;
    RequestParser parser({}, input.size() % 8 != 0, words);
    for (std::size_t at = 0; at < input.size(); at += piece) {
      const std::string_view more = input.substr(at, piece);
      buffer.insert(buffer.end(), more.begin(), more.end());
      std::string_view rest(buffer.data(), buffer.size());
      RequestParser::Outcome outcome{};
      for (; (outcome = parser.parse(rest, partial)) == RequestParser::Outcome::Complete; words.clear())
        requests.push_back(quote_words(words.views));
      if (outcome == RequestParser::Outcome::Malformed) {
        requests.push_back(parser.error());
        break;
      }
      buffer = std::vector<char>(rest.begin(), rest.end());
    }
    return requests;
  }

  std::vector<std::string> seeds() override {
    return {encode_request({"SET", "key", std::string(120, 'v')}) + "*0\r\n*-1\r\n" + encode_request({"GET", ""}),
            "SET \"a\\x41\\n\" 'it\\'s'\r\n\r\nPING\n"};
  }
};

// A file is refused with its line, or what it sets survives CONFIG REWRITE.
class ConfigurationTarget final : public FuzzTarget {
  void check(std::string_view input) override {
    files.reset_to({{"/w.conf", std::string(input)}, {"/other.conf", "hz 20\n"}});
    Settings settings;
    if (const Status loaded = SettingsLoader(settings, files).load_file("/w.conf"); !loaded) {
      EXPECT_THAT(loaded.message(), HasSubstr(".conf"));
      return;
    }
    files.contents["/new.conf"] = "";
    ASSERT_TRUE(rewrite_config_file("/new.conf", "./", settings, files));
    Settings again;
    const Status loaded = SettingsLoader(again, files).load_file("/new.conf");
    ASSERT_TRUE(loaded) << loaded.message();
    for (const Setting& setting : all_settings()) {
      if (has(setting.traits, Trait::FileOnly) && !has(setting.traits, Trait::Repeated)) continue;
      EXPECT_EQ(setting.print(again), setting.print(settings)) << files.contents["/new.conf"];
    }
  }

  std::vector<std::string> seeds() override {
    std::vector<std::string> texts = {
        "\xef\xbb\xbfMAXMEMORY 1GB # limit\r\ninclude /o*.conf\r\nsave 60 1\r\nsave ''\r\nrequirepass \"a#\\x41\"\r\n",
        "ttl-jitter a: 5% * 1\nmaxmemory-protect b: c:\nreplicaof host 1\nmaxmemory-clients 5%\nuser a on >b ~*\n"};
    const std::vector<std::string> all = ask({"CONFIG", "GET", "*"}).strings();
    for (std::size_t at = 0; at < all.size(); at += 2) texts.push_back(all[at] + ' ' + all[at + 1] + '\n');
    return texts;
  }
};

// A file of users changes nothing, or is the same after ACL SAVE and another ACL LOAD.
class AclTarget final : public FuzzTarget {
 public:
  AclTarget() {
    files.contents["/users.acl"] = "";
    restart_from("aclfile /users.acl");
  }

 private:
  void check(std::string_view input) override {
    const std::string before = describe_users();
    files.contents["/users.acl"] = input;
    if (!engine->users.load()) {
      EXPECT_EQ(describe_users(), before);
      return;
    }
    const std::string loaded = describe_users();
    EXPECT_TRUE(engine->users.save());
    const Status again = engine->users.load();
    EXPECT_TRUE(again) << again.message() << loaded;
    EXPECT_EQ(describe_users(), loaded);
    settle();
  }

  std::string describe_users() const {
    std::string lines;
    for (const auto& [name, user] : engine->users.all()) lines += user.describe() + '\n';
    return lines;
  }

  std::vector<std::string> seeds() override {
    return {
        "user default off\nuser app on >secret <secret nopass ~a:* %R~b %W~c %RW~d &news.* +@read -get +config|get\n",
        "user a reset allkeys allchannels allcommands resetkeys resetchannels resetpass nocommands -@all +select|0\r\n",
        "# note\nuser b on (+set ~k*) ( +@list &c ) clearselectors skip-sanitize-payload #" + std::string(64, 'a')};
  }
};

// The first line is a pattern and the rest a text.
class GlobTarget final : public FuzzTarget {
  void check(std::string_view input) override {
    const auto [pattern, text] = first_line_and_rest(input);
    const bool matches = glob_matches(pattern, text);
    EXPECT_TRUE(is_glob(pattern) || matches == (pattern == text));
    EXPECT_EQ(glob_matches("?" + pattern, "x" + text), matches);
    bool matches_an_end = false;
    for (std::size_t at = 0; at <= text.size() && !matches_an_end; ++at)
      matches_an_end = glob_matches(pattern, std::string_view(text).substr(at));
    EXPECT_TRUE(text.empty() || glob_matches("*" + pattern, text) == matches_an_end);
  }

  std::vector<std::string> seeds() override { return {"h?l*[a-o][^x]\\*\nhello!*", "*a*a*b\naaaaaaaa", "[\\]a-\n]"}; }
};

// The first line is a format for `struct`, and the rest is data for all three libraries.
class CodecsTarget final : public FuzzTarget {
  void check(std::string_view input) override {
    static const std::string kScript = R"(
      local is_json, value = pcall(cjson.decode, ARGV[2])
      local is_encoded, text = pcall(cjson.encode, value)
      if is_json and is_encoded then cjson.decode(text) end

      local values = {pcall(cmsgpack.unpack, ARGV[2])}
      if values[1] and values[2] ~= nil then
        -- A table that is nested too deep is packed as nil, which cannot be a key.
        local is_unpacked, cause = pcall(cmsgpack.unpack, cmsgpack.pack(values[2]))
        assert(is_unpacked or tostring(cause):find('index is nil'))
      end
      pcall(cmsgpack.unpack_limit, ARGV[2], 2, #ARGV[1])

      local fields = {pcall(struct.unpack, ARGV[1], ARGV[2])}
      if fields[1] then assert(fields[#fields] <= #ARGV[2] + 1) end
      pcall(struct.pack, ARGV[1], unpack(fields, 2))
      pcall(struct.size, ARGV[1])
      pcall(bit.tohex, #ARGV[2], tonumber(ARGV[1]))
      return 'sound')";
    const auto [format, data] = first_line_and_rest(input);
    EXPECT_EQ(ask({"EVAL", kScript, "0", format, data}).bytes, "sound");
  }

  std::vector<std::string> seeds() override {
    return {">!4bBhHi3I8lLTfdc2sx=Bc0\n" + std::string(70, '\1') + std::string(20, '\0'),
            "-8\n{\"a\":[1,-2.5e3,null,true,\"\\u00e9\\n\"],\"b\":{\"c\":NaN}}",
            "<d\n\x82\xa1k\x93\x01\xcb@\t!\xfbTD-\x18\xc0\xd1\xff\x01\xdc\x01\x01\xc3"};
  }
};

}  // namespace

std::vector<NamedTarget> text_targets() {
  return {named<RespTarget>("resp"), named<ConfigurationTarget>("configuration"), named<AclTarget>("acl"),
          named<GlobTarget>("glob"), named<CodecsTarget>("codecs")};
}

}  // namespace winnow::test
