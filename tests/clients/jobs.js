// Runs BullMQ against the server on the given port, and prints the order in which jobs ran.
import { FlowProducer, Queue, Worker } from 'bullmq';

const connection = { host: '127.0.0.1', port: Number(process.argv[2]) };

// Works through a queue until the job named `last` has completed.
async function namesInOrderOfWork(queueName, last, work = () => {}) {
  const names = [];
  const worker = new Worker(queueName, async (job) => {
    names.push(job.name);
    return work(job);
  }, { connection });
  const result = await new Promise((resolve) => {
    worker.on('completed', (job, value) => job.name === last && resolve(value));
  });
  await worker.close();
  return [...names, result ?? []].flat().join(' ');
}

// Absolute times a millisecond apart, which only every digit of a Lua number can tell apart.
const delayed = new Queue('delayed', { connection });
const timestamp = Date.now();
for (const step of [3, 1, 4, 0, 2]) await delayed.add(`d${step}`, {}, { timestamp, delay: 300 + step });
console.log(await namesInOrderOfWork('delayed', 'd4'));

const retried = new Queue('retried', { connection });
await retried.add('flaky', {}, { attempts: 3, backoff: { type: 'fixed', delay: 20 } });
console.log(await namesInOrderOfWork('retried', 'flaky', (job) => {
  if (job.attemptsMade < 2) throw new Error('not yet');
}));

const flows = new FlowProducer({ connection });
const part = (name, size, children) => ({ name, queueName: 'flow', data: { size }, children });
await flows.add(part('house', 1, [part('wall', 10, [part('brick', 100)])]));
console.log(await namesInOrderOfWork('flow', 'house', async (job) => {
  return Object.values(await job.getChildrenValues()).reduce((sum, size) => sum + size, job.data.size);
}));

await Promise.all([delayed.close(), retried.close(), flows.close()]);
