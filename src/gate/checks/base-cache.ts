// Only green results are kept: a red base may be a dead database, which is gone by the next run.
import path from 'node:path';
import * as z from 'zod';
import type { Check } from '../../model/settings.ts';
import { readIfExists, removeOldest, writeAtomically } from '../../support/files.ts';
import { parseJson } from '../../support/json.ts';
import { digest } from '../../support/text.ts';
import { isGreen } from './outcomes.ts';
import type { GateEnvironment, Run, CheckResult } from './types.ts';

/** Raised whenever tflo reads results differently, so that old names are not compared with new. */
const readerVersion = 1;
const maxKept = 60;

/** The variables that tell programs where to look for code. */
const searchPath = /(PATH|LIB)$|^(NODE_OPTIONS|RUBYOPT|PERL5OPT|VIRTUAL_ENV|CONDA_PREFIX|GOFLAGS|GOWORK)$/i;
/** Such a `setup` may point an environment that all worktrees share at whichever ran it last. */
const linksWorktree = /\binstall\b.*\s(-e|--editable)\b|\s(link|develop)\b/;

function fileFor(
  { cacheFolder, settings: { setup, build, services, copy } }: GateEnvironment,
  base: string,
  { name, run, report }: Check,
): string {
  const key = JSON.stringify([
    readerVersion,
    process.version,
    base,
    name,
    run,
    report,
    setup,
    build,
    services,
    copy,
  ]);
  return path.join(cacheFolder, `${digest(key)}.json`);
}

export async function readCached(
  environment: GateEnvironment,
  base: string,
  check: Check,
): Promise<CheckResult | undefined> {
  const text = await readIfExists(fileFor(environment, base, check));
  try {
    const run = JSON.parse(text ?? '') as Run;
    return isGreen(run) ? { run: { ...run, isCached: true } } : undefined;
  } catch {
    return undefined;
  }
}

export async function keepIfGreen(
  environment: GateEnvironment,
  base: string,
  check: Check,
  { run, isBlocked }: CheckResult,
): Promise<void> {
  if (isBlocked || !isGreen(run)) return;
  await writeAtomically(fileFor(environment, base, check), JSON.stringify({ ...run, output: '' }), {
    durable: false,
  });
  await removeOldest(environment.cacheFolder, maxKept);
}

function loadedFileFor(environment: GateEnvironment, commit: string, check: Check): string {
  const variables = Object.entries(process.env).filter(([name]) => searchPath.test(name));
  return fileFor(environment, JSON.stringify(['loaded', commit, variables.sort()]), check);
}

/** The areas of the source that the check was seen to load from the worktree. */
export async function readLoaded(
  environment: GateEnvironment,
  commit: string,
  check: Check,
): Promise<string[]> {
  if (linksWorktree.test(environment.settings.setup ?? '')) return [];
  return parseJson(await readIfExists(loadedFileFor(environment, commit, check)), z.array(z.string())) ?? [];
}

export async function rememberLoaded(
  environment: GateEnvironment,
  commit: string,
  check: Check,
  areas: string[],
): Promise<void> {
  await writeAtomically(loadedFileFor(environment, commit, check), JSON.stringify(areas), { durable: false });
  await removeOldest(environment.cacheFolder, maxKept);
}
