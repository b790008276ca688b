import { mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { thisHost } from '../integrations/process/host.ts';
import { locate } from '../integrations/process/locate.ts';
import type { Host } from '../model/host.ts';
import { removeAll } from '../support/files.ts';
import { singleQuoted } from '../support/text.ts';

/**
 * The demo's tests and scripted agent are Node programs. If Node is not installed, this makes the editor's
 * binary act as `node`.
 */
export async function withNode<T>(host: Host, work: (host: Host) => Promise<T>): Promise<T> {
  if (await locate('node', undefined, host.env, thisHost)) return work(host);
  const { file } = thisHost.runtime;
  const [name, script] =
    thisHost.platform === 'win32'
      ? ['node.cmd', `@set ELECTRON_RUN_AS_NODE=1\r\n@"${file}" %*\r\n`]
      : ['node', `#!/bin/sh\nELECTRON_RUN_AS_NODE=1 exec ${singleQuoted(file)} "$@"\n`];
  const folder = await mkdtemp(path.join(tmpdir(), 'tflo-node-'));
  try {
    await writeFile(path.join(folder, name), script, { mode: 0o755 });
    const key = Object.keys(host.env).find((each) => /^path$/i.test(each)) ?? 'PATH';
    const folders = [host.env[key], folder].filter(Boolean).join(path.delimiter);
    return await work({ ...host, env: { ...host.env, [key]: folders } });
  } finally {
    await removeAll(folder);
  }
}
