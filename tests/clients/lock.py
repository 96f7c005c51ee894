"""Takes or releases the lock "door" with redis-py: lock.py PORT acquire|release."""

import sys

import redis

TOKEN = b"python"

lock = redis.Redis("127.0.0.1", int(sys.argv[1])).lock("door", timeout=60)
if sys.argv[2] == "acquire":
    print(lock.acquire(blocking=False, token=TOKEN))
else:
    lock.do_release(TOKEN)
