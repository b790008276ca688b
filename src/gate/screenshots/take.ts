// Finds the user's browser, and has camera.ts photograph the pages of one commit.
import { lstat, mkdtemp, readFile, realpath, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { failed, type Result } from '../../model/failure.ts';
import type { Processes } from '../../model/ports/processes.ts';
import { findCredentials } from '../../support/credentials/scan.ts';
import { exists, ifExists, removeAll } from '../../support/files.ts';
import { oneLine } from '../../support/text.ts';
import { minutesToMs } from '../../support/time.ts';
import { resultFor } from '../checks/check-runner.ts';
import { runChecksOnCommit, shellWord } from '../checks/run-checks.ts';
import type { CheckRun, GateEnvironment } from '../checks/types.ts';
import { describeCommand, howItEnded } from '../wording.ts';
import { jobFile, stemOf, widths, type Job, type Width } from './job.ts';

/** A picture of one page at one width, or the words that complete "The page …" and say why there is none. */
export type Shot = { page: string; width: Width } & ({ picture: Buffer } | { problem: string });

const browserNames = 'google-chrome google-chrome-stable chromium chromium-browser microsoft-edge'.split(' ');
const browserPlaces = [
  ...['Google Chrome', 'Chromium', 'Microsoft Edge'].map(
    (name) => `/Applications/${name}.app/Contents/MacOS/${name}`,
  ),
  'C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe',
  'C:\\Program Files (x86)\\Microsoft\\Edge\\Application\\msedge.exe',
];
const maxStartMs = 120_000;
const maxPageMs = 20_000;
const maxFileBytes = 10 * 2 ** 20;
const pngSignature = Buffer.from('\x89PNG\r\n\x1a\n', 'latin1');

export async function findBrowser(processes: Processes, named?: string): Promise<string | undefined> {
  for (const name of named === undefined ? browserNames : [named]) {
    const found = await processes.locate(name);
    if (found !== undefined) return found;
  }
  for (const place of named === undefined ? browserPlaces : []) if (await exists(place)) return place;
  return undefined;
}

/** Returns a `problem` if the preview or the browser did not start. */
export async function takeShots(
  environment: GateEnvironment,
  version: { tree: 'base' | 'commit'; commit: string },
  { camera, ...wanted }: Pick<Job, 'run' | 'pages' | 'browser'> & { camera: string },
): Promise<Result<Shot[] | { problem: string; output: string }>> {
  const folder = await realpath(await mkdtemp(path.join(tmpdir(), 'tflo-screenshots-')));
  try {
    const limitMs = minutesToMs(environment.settings.limits.checkMinutes);
    const job: Job = {
      ...wanted,
      hasOwnSandbox: !environment.processes.isSandboxed && process.getuid?.() !== 0,
      startMs: Math.min(maxStartMs, limitMs / 2),
      pageMs: Math.min(maxPageMs, limitMs / 2),
    };
    await writeFile(path.join(folder, jobFile), JSON.stringify(job));
    const check = {
      name: 'preview',
      run: [process.execPath, camera, folder].map((word) => shellWord(word)).join(' '),
    };
    const options = {
      env: { ELECTRON_RUN_AS_NODE: '1' },
      // Each page has a limit of its own, so this one only ends a browser that hangs.
      timeoutMs: job.startMs + (2 * job.pages.length + 2) * (job.pageMs + 5000),
      access: {
        programs: [job.browser],
        mounts: [{ kind: 'read', path: camera } as const, { kind: 'write', path: folder } as const],
      },
    };
    const results = await runChecksOnCommit(environment, { ...version, checks: [check], options });
    if (failed(results)) return results;
    const { run } = resultFor(results, check);
    return run.name === check.name && run.exitCode === 0
      ? await readShots(folder, job.pages)
      : { problem: explainFailure(run), output: run.output };
  } finally {
    await removeAll(folder);
  }
}

function explainFailure(run: CheckRun): string {
  if (run.name !== 'preview') return `${describeCommand(run)} ${howItEnded(run)}.`;
  const said = run.output
    .match(/^tflo: .*/gm)
    ?.at(-1)
    ?.slice('tflo: '.length);
  return said === undefined ? `The preview ${howItEnded(run)}.` : oneLine(said, 300);
}

async function readShots(folder: string, pages: readonly string[]): Promise<Shot[]> {
  // The preview could write to this folder too, so no link in it is followed.
  async function read(name: string) {
    const stats = await ifExists(lstat(path.join(folder, name)));
    return stats?.isFile() && stats.size <= maxFileBytes ? readFile(path.join(folder, name)) : undefined;
  }
  const all = pages.flatMap((page, index) =>
    (Object.keys(widths) as Width[]).map(async (width): Promise<Shot> => {
      const [picture, text, problem] = await Promise.all(
        ['png', 'txt', 'problem'].map((ending) => read(`${stemOf(index, width)}.${ending}`)),
      );
      if (!text || !picture?.subarray(0, pngSignature.length).equals(pngSignature))
        return { page, width, problem: oneLine(problem?.toString() ?? 'is too large to photograph') };
      // No scan can read a picture, so the page's text stands in for it.
      return findCredentials(text.toString()).length > 0
        ? { page, width, problem: 'shows a credential' }
        : { page, width, picture };
    }),
  );
  return Promise.all(all);
}
