// `tflo demo`: creates a sample project with a real bug, and takes its ticket to a pull request file.
import { cp, mkdir, mkdtemp, readdir, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { initRepository } from '../integrations/git/init.ts';
import { locate } from '../integrations/process/locate.ts';
import { thisMachine } from '../integrations/process/machine.ts';
import { failed, failure, type Result } from '../model/failure.ts';
import { notify, type Host } from '../model/host.ts';
import { adaptersFor, settingsFile, type Project } from '../model/project.ts';
import type { RunView } from '../model/views.ts';
import { start } from '../runtime/start.ts';
import { diskFailure, errorCode, removeAll } from '../support/files.ts';
import { singleQuoted } from '../support/text.ts';

export interface DemoOptions {
  /** Must be new or empty. Default: a new folder among the temporary files. */
  dir?: string;
  agent?: 'stand-in' | 'claude';
}

/** `openProject` from api/, which this layer cannot import. */
type OpenProject = (folder: string, host: Host, options: { exact: boolean }) => Promise<Result<Project>>;

const standInFile = 'stand-in-agent.mjs';

export async function demo(
  host: Host,
  openProject: OpenProject,
  options: DemoOptions = {},
): Promise<Result<{ folder: string; run: RunView }>> {
  const folder = await makeSample(host, options).catch(diskFailure);
  const project = failed(folder) ? folder : await openProject(folder, host, { exact: true });
  if (failed(project)) return project;
  notify(host, `Made a sample shop with a real bug in ${project.folder}`);
  notify(
    host,
    options.agent === 'claude'
      ? 'The agent is your Claude Code, and uses your plan or key.'
      : 'The agent is a scripted stand-in, not a model, and gets the fix wrong once on purpose. Git, the tests, the gate and the journal are real.',
  );
  const sandbox = await adaptersFor(project).processes.checkSandbox();
  // The stand-in is tflo's own script, so it needs no sandbox. A real agent does.
  const goesWithout = failed(sandbox) && options.agent !== 'claude';
  if (goesWithout)
    notify(
      host,
      `The demo runs without the sandbox, since its agent is tflo's own script. Real tickets need it. ${sandbox.cause} ${sandbox.fix}`,
    );
  const env = goesWithout ? { ...host.env, TFLO_SANDBOX: 'off' } : host.env;
  const run = await start({ ...project, host: { ...host, env } }, { pick: '1' });
  return failed(run) ? run : { folder: project.folder, run };
}

/** Returns the sample's folder. */
async function makeSample(host: Host, { dir, agent = 'stand-in' }: DemoOptions): Promise<Result<string>> {
  const folder = dir ?? (await mkdtemp(path.join(tmpdir(), 'tflo-demo-')));
  if (!(await isNewOrEmpty(folder))) {
    const cause = `${folder} is not an empty folder, and the demo overwrites nothing.`;
    return failure('usage', cause, 'Name a new or empty folder, or none.');
  }
  await mkdir(folder, { recursive: true });
  const source = path.join(host.packageRoot, 'media', 'demo');
  await cp(source, folder, {
    recursive: true,
    filter: (file) => agent === 'stand-in' || path.basename(file) !== standInFile,
  });
  const settings = {
    tracker: { kind: 'local' },
    forge: { kind: 'none' },
    agent: agent === 'claude' ? { kind: 'claude' } : { kind: 'command', command: ['node', standInFile] },
    checks: { test: 'node --test' },
  };
  await writeFile(path.join(folder, settingsFile), `${JSON.stringify(settings, null, 2)}\n`);
  return (await initRepository(folder, host.env, 'Start the sample shop')) ?? folder;
}

async function isNewOrEmpty(folder: string): Promise<boolean> {
  try {
    return (await readdir(folder)).length === 0;
  } catch (error) {
    return errorCode(error) === 'ENOENT';
  }
}

/** The demo runs Node programs. If Node is not installed, this makes the editor's binary act as `node`. */
export async function withNode<T>(host: Host, work: (host: Host) => Promise<T>): Promise<T> {
  if (await locate('node', undefined, host.env, thisMachine)) return work(host);
  const { file } = thisMachine.runtime;
  const [name, script] =
    thisMachine.platform === 'win32'
      ? ['node.cmd', `@set ELECTRON_RUN_AS_NODE=1\r\n@"${file}" %*\r\n`]
      : ['node', `#!/bin/sh\nELECTRON_RUN_AS_NODE=1 exec ${singleQuoted(file)} "$@"\n`];
  const folder = await mkdtemp(path.join(tmpdir(), 'tflo-node-'));
  try {
    await writeFile(path.join(folder, name), script, { mode: 0o755 });
    const pathVariable = Object.keys(host.env).find((each) => /^path$/i.test(each)) ?? 'PATH';
    const folders = [host.env[pathVariable], folder].filter(Boolean).join(path.delimiter);
    return await work({ ...host, env: { ...host.env, [pathVariable]: folders } });
  } finally {
    await removeAll(folder);
  }
}
