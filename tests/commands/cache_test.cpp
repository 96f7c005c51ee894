#include "support/cache_test.h"

#include <cmath>

#include "winnow/commands/web.h"

namespace winnow::test {
namespace {

class CacheReports : public CacheTest {
 protected:
  double run_skewed_traffic(std::string_view policy, std::string_view limit) {
    restart({});
    configure(fmt::format("maxmemory-policy {} maxmemory {}", policy, limit));
    Random random(7);
    return miss_ratio_of(8000, [&] { return random.below(1 + random.below(1 + random.below(6000))); });
  }
  std::string stat(std::string_view name) { return member(ask({"CACHE", "STATS"}), name).text(); }
  WebResponse get(const std::string& path, std::optional<std::pair<std::string, std::string>> login = {}) {
    return answer_web_request(*engine, {"GET", path, "localhost:6380", std::move(login), {.is_local = true}});
  }
};

TEST_F(CacheReports, PredictionsAgreeWithReallyRunningThatSizeOrPolicy) {
  run_skewed_traffic("allkeys-lru", "100000");
  const Resp curve = ask({"CACHE", "CURVE"});
  const Resp policies = ask({"CACHE", "POLICIES"});
  ASSERT_EQ(curve.items.size(), 5);
  ASSERT_EQ(policies.items.size(), 3);
  EXPECT_THAT(run("CACHE DOCTOR"), HasSubstr("More memory would help"));
  for (const Resp& report : {curve, policies}) {
    for (const Resp& point : report.items) {
      const double real = run_skewed_traffic(member(point, "policy").bytes, member(point, "maxmemory").text());
      EXPECT_NEAR(std::stod(member(point, "miss_ratio").bytes), real, 0.02) << point.text();
    }
  }
}

TEST_F(CacheReports, WithoutTrafficNothingIsPredicted) {
  EXPECT_EQ(run("CACHE CURVE"), "-ERR predictions need maxmemory to be set");
  set_limit(1'000'000);
  EXPECT_THAT(ask({"CACHE", "CURVE"}).items, IsEmpty());
  EXPECT_THAT(run("CACHE DOCTOR"), HasSubstr("too little traffic"));
}

TEST_F(CacheReports, MissesAreCountedByCause) {
  fill("expired:", 20, 10, {"PX", "10"});
  fill("evicted:", 30, 10, {"EX", "100"});
  wait(1000);
  configure("maxmemory-policy volatile-lru maxmemory 1");
  set_limit(0);
  run("SET deleted:0 v");
  run("DEL deleted:0");
  read_all("never:", 10);
  read_all("expired:", 20);
  read_all("evicted:", 30);
  read_all("deleted:", 1);
  EXPECT_EQ(stat("misses_never_seen"), "10");
  EXPECT_EQ(stat("misses_expired"), "20");
  EXPECT_EQ(stat("misses_evicted"), "30");
  EXPECT_EQ(stat("misses_deleted"), "1");
  EXPECT_NEAR(std::stod(member(member(ask({"CACHE", "STATS"}), "victim_idle_ms"), "p50").text()), 1000, 100);
  run("CONFIG RESETSTAT");
  EXPECT_EQ(stat("misses_evicted"), "0");
}

TEST_F(CacheReports, AnEvictedStreamShowsByItsTypeAndAProtectedOneStays) {
  for (const char* key : {"lost", "kept"}) ask({"XGROUP", "CREATE", key, "group", "$", "MKSTREAM"});
  fill("k", 3, 10, {"EX", "100"});
  configure("maxmemory-protect kept maxmemory-policy allkeys-lru maxmemory 1");
  const Resp by_type = member(ask({"CACHE", "STATS"}), "evicted_by_type");
  EXPECT_EQ(member(by_type, "stream").text(), "1");
  EXPECT_EQ(member(by_type, "string").text(), "3");
  EXPECT_EQ(stat("evicted_with_ttl"), "3");
  EXPECT_EQ(run("KEYS *"), R"(["kept"])");
}

TEST_F(CacheReports, PrefixesAreSummedUp) {
  fill("user:", 300, 1000);
  fill("page:", 100, 10);
  read_all("user:", 310);
  const Resp largest = member(ask({"CACHE", "STATS"}), "prefixes").items.at(0);
  EXPECT_EQ(member(largest, "prefix").bytes, "user:");
  EXPECT_EQ(member(largest, "hits").text(), "300");
  EXPECT_EQ(member(largest, "misses").text(), "10");
  EXPECT_NEAR(std::stod(member(largest, "bytes").text()), 310'000, 40'000);
}

TEST_F(CacheReports, HotAndBigKeysAreFoundAndShownOnlyToThoseWhoMayReadThem) {
  fill("cold:", 3000, 10);
  fill("secret:", 1, 50'000);
  fill("open:", 1, 20'000);
  for (int round = 0; round < 200; ++round) read_all(round % 4 == 0 ? "open:" : "secret:", 1);
  run("ACL SETUSER some on >pw ~open:* +@all");
  for (const std::string report : {"HOTKEYS", "BIGKEYS"}) {
    run("AUTH default any");
    EXPECT_EQ(member(ask({"CACHE", report, "COUNT", "1"}).items.at(0), "key").bytes, "secret:0");
    run("AUTH some pw");
    EXPECT_EQ(member(ask({"CACHE", report}).items.at(0), "key").bytes, "open:0");
  }
  EXPECT_THAT(run("CACHE STATS"), Not(HasSubstr("secret")));
  for (const std::string path : {"/", "/metrics"})
    EXPECT_THAT(get(path, {{"some", "pw"}}).body, testing::AllOf(HasSubstr("open:"), Not(HasSubstr("secret"))));
  run("DEL open:0");
  EXPECT_THAT(ask({"CACHE", "BIGKEYS"}).items, IsEmpty());
}

TEST_F(CacheReports, ThePagesAreBehindTheServersUsers) {
  EXPECT_EQ(get("/").status, 200);
  EXPECT_EQ(get("/other").status, 404);
  EXPECT_EQ(answer_web_request(*engine, {"POST", "/", "localhost", {}, {.is_local = true}}).status, 405);
  EXPECT_EQ(answer_web_request(*engine, {"GET", "/", "example.test", {}, {.is_local = true}}).status, 403);
  EXPECT_EQ(answer_web_request(*engine, {"GET", "/", "localhost", {}, {.is_local = false}}).status, 403);
  run("ACL SETUSER app on >pw ~* +get");
  configure("requirepass secret");
  EXPECT_EQ(get("/metrics").status, 401);
  EXPECT_EQ(get("/metrics", {{"", "wrong"}}).status, 401);
  EXPECT_EQ(get("/metrics", {{"", "secret"}}).status, 200);
  EXPECT_EQ(get("/metrics", {{"app", "pw"}}).status, 403);
  EXPECT_THAT(run("ACL LOG"), HasSubstr("http addr="));
}

TEST_F(CacheReports, APrefixStaysInsideItsLabel) {
  ask({"SET", "a\"} 1\nfake \xff:1", "v"});
  const std::string metrics = get("/metrics").body;
  EXPECT_THAT(metrics, HasSubstr(R"(winnow_prefix_bytes{prefix="\"a\\\"} 1\\nfake \\xff:\""} )"));
  EXPECT_THAT(metrics, HasSubstr("\nwinnow_keys 1\n"));
}

}  // namespace
}  // namespace winnow::test
