// The whole gate on one commit, with real git, worktrees and processes.
import { rmSync } from 'node:fs';
import path from 'node:path';
import { denialJudgeFor } from '../../src/api/wiring/denials.ts';
import { createProcesses } from '../../src/api/wiring/processes.ts';
import { runRules } from '../../src/gate/gate.ts';
import { gateEnvironmentFor } from '../../src/effects/gate/environment.ts';
import { layoutOf } from '../../src/store/layout.ts';
import { blockingFindings } from '../../src/model/proof.ts';
import { settingsSchema } from '../../src/model/settings.ts';
import { commitFiles, newScope, ok, project } from '../helpers/git-fixture.js';
import { scratchFolder } from '../helpers/scratch.js';

/** In `edits`, `null` deletes a file. `prepare` may change the checkout before the commit. */
export async function proofOf(files, edits, { settings = {}, subfolder, prepare, ...candidate }) {
  const { repository, worktrees, base, dir, settings: opened } = await project(files, { subfolder });
  const entries = Object.entries(edits);
  for (const [name, text] of entries) if (text === null) rmSync(path.join(dir, name));
  prepare?.(dir);
  const commit = commitFiles(dir, Object.fromEntries(entries.filter(([, text]) => text !== null)));
  const folder = scratchFolder('gate');
  const services = {
    settings: settingsSchema.parse(settings),
    repository,
    worktrees,
    processes: createProcesses({ env: opened.env, recordsDir: scratchFolder('records') }),
    denials: denialJudgeFor({ settings: { sandbox: false } }, repository, { isSandboxed: false }),
    layout: layoutOf(folder),
  };
  const logFile = (name) => path.join(folder, `${name}.log`);
  const environment = gateEnvironmentFor(services, {
    holder: 'test',
    scope: newScope(),
    logFile,
    onActivity() {},
  });
  const exceptions = { person: [], developer: [] };
  return ok(await runRules(environment, { base, commit, type: 'code', exceptions, ...candidate }));
}

export const statuses = ({ rules }) => rules.map(({ rule, status }) => `${rule} ${status}`);

/** One line for each, to match against. */
export const faultsOf = (proof) =>
  blockingFindings(proof).map(({ rule, file, line, message }) =>
    [rule, [file, line].filter(Boolean).join(':'), message].filter(Boolean).join(' | '),
  );
