"""Runs jobs through Celery and through RQ, and prints their results: queues.py PORT."""

import math
import sys

import celery
import redis
import rq
from celery.contrib.testing.worker import start_worker

port = int(sys.argv[1])
url = f"redis://127.0.0.1:{port}/1"
app = celery.Celery("queues", broker=url, backend=url)


@app.task
def square(number):
    return number * number


@app.task
def total(numbers):
    return sum(numbers)


with start_worker(app, perform_ping_check=False):
    squares = celery.chord(square.s(number).set(countdown=0.01) for number in (1, 2, 3))(total.s()).get(timeout=60)

queue = rq.Queue(connection=redis.Redis("127.0.0.1", port))
first = queue.enqueue(math.factorial, 5)
second = queue.enqueue(math.isqrt, 121, depends_on=first)
queue.enqueue(math.sqrt, -1)
rq.SimpleWorker([queue], connection=queue.connection).work(burst=True, logging_level="CRITICAL")

print("celery:", squares)
print(f"rq: {first.return_value(refresh=True)} then {second.return_value(refresh=True)}, {len(queue.failed_job_registry)} failed")
