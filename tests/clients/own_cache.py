"""Reads through redis-py's client-side cache while another client changes the data: own_cache.py PORT."""

import sys
import time

import redis
from redis.cache import CacheConfig

port = int(sys.argv[1])
reader = redis.Redis("127.0.0.1", port, protocol=3, cache_config=CacheConfig(), client_name="reader", decode_responses=True)
writer = redis.Redis("127.0.0.1", port)


def read_after(change):
    writer.set("k", "old")
    while reader.get("k") != "old":
        time.sleep(0.005)
    change()
    while reader.get("k") == "old":
        time.sleep(0.005)
    return reader.get("k")


writer.set("k", "old")
for _ in range(100):
    reader.get("k")
print(writer.info("commandstats")["cmdstat_get"]["calls"], "GET for 100 reads")
print("write:", read_after(lambda: writer.set("k", "new")))
print("expiry:", read_after(lambda: writer.pexpire("k", 1)))
print("flush:", read_after(writer.flushall))

reader.hset("h", "f", "v")
reader.hexpire("h", 60, "f")
print([round(seconds, -1) for seconds in reader.httl("h", "f")])
