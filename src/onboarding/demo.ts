// `tflo demo`: creates a sample project with a real bug, and takes its ticket to a pull request file.
import { cp, mkdir, mkdtemp, readdir, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { openProject } from '../api/project.ts';
import { initRepository } from '../integrations/git/init.ts';
import { failed, failure, type Result } from '../model/failure.ts';
import { notify, type Host } from '../model/host.ts';
import { settingsFile, type Project } from '../model/project.ts';
import type { RunView } from '../model/views.ts';
import { start } from '../runtime/start.ts';
import { diskFailure, errorCode } from '../support/files.ts';

export interface DemoOptions {
  /** Must be new or empty. Default: a new folder among the temporary files. */
  dir?: string;
  agent?: 'stand-in' | 'claude';
}

const standInFile = 'stand-in-agent.mjs';

export async function demo(
  host: Host,
  options: DemoOptions = {},
): Promise<Result<{ folder: string; run: RunView }>> {
  const project = await makeSample(host, options).catch(diskFailure);
  if (failed(project)) return project;
  notify(host, `Made a sample shop with a real bug in ${project.folder}`);
  notify(
    host,
    options.agent === 'claude'
      ? 'The agent is your Claude Code, and uses your plan or key.'
      : 'The agent is a scripted stand-in, not a model, and gets the fix wrong once on purpose. Git, the tests, the gate and the journal are real.',
  );
  const run = await start(project, { pick: '1' });
  return failed(run) ? run : { folder: project.folder, run };
}

async function makeSample(host: Host, { dir, agent = 'stand-in' }: DemoOptions): Promise<Result<Project>> {
  const folder = dir ?? (await mkdtemp(path.join(tmpdir(), 'tflo-demo-')));
  if (!(await isFree(folder)))
    return failure(
      'usage',
      `${folder} is not an empty folder, and the demo overwrites nothing.`,
      'Name a new or empty folder, or none.',
    );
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
  return (
    (await initRepository(folder, host.env, 'Start the sample shop')) ??
    openProject(folder, host, { exact: true })
  );
}

async function isFree(folder: string): Promise<boolean> {
  try {
    return (await readdir(folder)).length === 0;
  } catch (error) {
    return errorCode(error) === 'ENOENT';
  }
}
