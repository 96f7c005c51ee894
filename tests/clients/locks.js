// Lets redlock and redis-py's Lock compete for one key, and prints who got it each time.
import { execFileSync } from 'node:child_process';
import Redis from 'ioredis';
import Redlock from 'redlock';

const port = process.argv[2];
const client = new Redis(Number(port), '127.0.0.1');
const redlock = new Redlock([client], { retryCount: 0 });
const script = new URL('lock.py', import.meta.url).pathname;
const python = (action) => execFileSync('/usr/bin/python3', [script, port, action]).toString().trim();
const tryRedlock = () => redlock.acquire(['door'], 60000).catch(() => null);

const held = await (await tryRedlock()).extend(60000);
console.log('python while redlock holds:', python('acquire'));
await held.release();
console.log('python afterwards:', python('acquire'));
console.log('redlock while python holds:', (await tryRedlock()) !== null);
python('release');
console.log('redlock afterwards:', (await tryRedlock()) !== null);
client.disconnect();
