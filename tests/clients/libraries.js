// Does the same job with ioredis and with node-redis, each with its default options, and prints what they saw.
import { once } from 'node:events';
import Redis from 'ioredis';
import { createClient } from 'redis';

const address = { host: '127.0.0.1', port: Number(process.argv[2]) };
const library = "#!lua name=greetings\nredis.register_function('greet', function(_, args) return 'hello ' .. args[1] end)";

const io = new Redis(address);
const node = await createClient({ socket: address }).on('error', () => {}).connect();

{
  await io.function('LOAD', library);
  const greeting = await io.fcall('greet', 0, 'ioredis');
  const monitor = await io.monitor();
  const [[, words]] = await Promise.all([once(monitor, 'monitor'), io.set('watched', 1)]);
  monitor.disconnect();

  const id = await io.client('ID');
  await Promise.all([once(io, 'ready'), node.clientKill({ filter: 'ID', id })]);
  const state = (await io.client('ID')) > id ? 'reconnected' : 'not killed';
  const protocol = (await io.client('INFO')).match(/resp=\d/)[0];
  console.log(`ioredis: ${protocol} ${greeting}, saw ${words.join(' ').replace('set', 'SET')}, ${state}`);
}

{
  await node.functionLoad(library, { REPLACE: true });
  const greeting = await node.fCall('greet', { arguments: ['node-redis'] });
  const monitor = await node.duplicate().connect();
  let see;
  const seen = new Promise((resolve) => { see = resolve; });
  await monitor.monitor(see);
  await node.set('watched', 2);
  const words = (await seen).split('] ')[1].replaceAll('"', '');
  monitor.destroy();

  const id = await node.clientId();
  await Promise.all([new Promise((resolve) => node.once('ready', resolve)), io.client('KILL', 'ID', id)]);
  const state = (await node.clientId()) > id ? 'reconnected' : 'not killed';
  console.log(`node-redis: resp=${(await node.clientInfo()).resp} ${greeting}, saw ${words}, ${state}`);
}

io.disconnect();
node.destroy();
