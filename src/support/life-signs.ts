// A process id means nothing in another PID namespace, such as a container's, or under another kernel, such
// as that of Docker Desktop or WSL. So a lock's owner also listens on a socket, and regularly touches a file.
import { once } from 'node:events';
import { open, stat, utimes } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode, ifExists } from './files.ts';

const beatMs = 2000;
const silenceMs = 30_000;

/** A socket's path may have only 107 bytes, so it is reached through a descriptor of its folder. */
async function shortPathOf(file: string) {
  const folder = await open(path.dirname(file));
  return { path: `/proc/self/fd/${folder.fd}/${path.basename(file)}`, close: () => folder.close() };
}

/**
 * Listens on a socket, which the kernel closes when this process dies and keeps open while it is stopped.
 * Only on Linux, and only if the file system has sockets. Returns a function that removes it.
 */
export async function listenAt(socket: string): Promise<() => Promise<void>> {
  if (process.platform !== 'linux') return () => Promise.resolve();
  const short = await shortPathOf(socket);
  const server = createServer((connection) => connection.destroy()).unref();
  server.on('error', () => undefined).listen(short.path);
  await once(server, 'listening').catch(() => undefined);
  return () => {
    server.close();
    return short.close();
  };
}

/** Whether a process under this kernel listens on the socket. Undefined if that cannot be told. */
export async function isListening(socket: string): Promise<boolean | undefined> {
  const short = await shortPathOf(socket);
  const connection = connect(short.path);
  try {
    await once(connection, 'connect');
    return true;
  } catch (error) {
    // EAGAIN means that the queue is full, because the listener is stopped.
    return { ECONNREFUSED: false, EAGAIN: true }[errorCode(error) ?? ''];
  } finally {
    connection.destroy();
    await short.close();
  }
}

/** Touches the file regularly. Returns a function that stops it. */
export function startHeartbeat(file: string): () => void {
  const beat = () => void utimes(file, new Date(), new Date()).catch(() => undefined);
  const timer = setInterval(beat, beatMs).unref();
  return () => clearInterval(timer);
}

/**
 * Whether the file was touched recently. With `watches`, an old file is watched for two more beats, because
 * the clocks may differ or the laptop may have just woken.
 */
export async function hasHeartbeat(file: string, watches: boolean): Promise<boolean> {
  const touchedAt = async () => (await ifExists(stat(file)))?.mtimeMs;
  const before = await touchedAt();
  if (before === undefined) return false;
  if (Math.abs(Date.now() - before) < silenceMs) return true;
  if (!watches) return false;
  await sleep(2.5 * beatMs);
  return ((await touchedAt()) ?? before) !== before;
}
