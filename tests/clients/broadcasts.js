// Runs two socket.io servers over each Redis adapter, and prints what a browser at one gets from the other.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createAdapter, createShardedAdapter } from '@socket.io/redis-adapter';
import { createClient } from 'redis';
import { Server } from 'socket.io';
import { io } from 'socket.io-client';

const connect = () => createClient({ socket: { host: '127.0.0.1', port: Number(process.argv[2]) } }).connect();

async function startServer(makeAdapter) {
  const http = createServer().listen(0, '127.0.0.1');
  await once(http, 'listening');
  const subscriber = await connect();
  const server = new Server(http, { adapter: makeAdapter(await connect(), subscriber) });
  await subscriber.ping();
  return { server, port: http.address().port };
}

for (const [name, makeAdapter] of [['plain', createAdapter], ['sharded', createShardedAdapter]]) {
  const near = await startServer(makeAdapter);
  const far = await startServer(makeAdapter);
  const browser = io(`http://127.0.0.1:${near.port}`, { transports: ['websocket'] });
  await once(browser, 'connect');

  const sockets = await far.server.fetchSockets();
  far.server.emit('news', Buffer.from([0, 255, 13, 10]));
  const [bytes] = await once(browser, 'news');
  console.log(`${name}: ${bytes.toString('hex')} to ${sockets.length} socket`);
}
process.exit(0);
