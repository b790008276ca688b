// Caches what the checks showed about a base commit, so that the next ticket need not run them again. Only
// passing results are cached: a failure may come from the machine, such as a database that is down.
import path from 'node:path';
import * as z from 'zod';
import type { Check } from '../../model/settings.ts';
import { readIfExists, removeOldest, writeAtomically } from '../../support/files.ts';
import { parseJson } from '../../support/json.ts';
import { digest } from '../../support/text.ts';
import { isGreen } from './outcomes.ts';
import type { CheckResult, CheckRun, GateEnvironment } from './types.ts';

/** Raise this whenever tflo names tests differently, so that cached names are not compared with new ones. */
const readerVersion = 1;
const maxCachedFiles = 60;

/** The variables that tell programs where to look for code. */
const searchPath = /(PATH|LIB)$|^(NODE_OPTIONS|RUBYOPT|PERL5OPT|VIRTUAL_ENV|CONDA_PREFIX|GOFLAGS|GOWORK)$/i;
/** A `setup` like this may point a shared environment at whichever worktree ran it last. */
const linksWorktree = /\binstall\b.*\s(-e|--editable)\b|\s(link|develop)\b/;

function fileFor({ cacheFolder, settings }: GateEnvironment, base: string, check: Check): string {
  const { setup, build, services, copy } = settings;
  const commands = [check.name, check.run, check.report, setup, build, services, copy];
  const key = JSON.stringify([readerVersion, process.version, base, ...commands]);
  return path.join(cacheFolder, `${digest(key)}.json`);
}

export async function readCached(
  environment: GateEnvironment,
  base: string,
  check: Check,
): Promise<CheckResult | undefined> {
  const text = await readIfExists(fileFor(environment, base, check));
  try {
    const run = JSON.parse(text ?? '') as CheckRun;
    return isGreen(run) ? { run: { ...run, isCached: true } } : undefined;
  } catch {
    return undefined;
  }
}

export async function cacheIfPassed(
  environment: GateEnvironment,
  base: string,
  check: Check,
  { run, isBlocked }: CheckResult,
): Promise<void> {
  if (isBlocked || !isGreen(run)) return;
  await writeAtomically(fileFor(environment, base, check), JSON.stringify({ ...run, output: '' }), {
    durable: false,
  });
  await removeOldest(environment.cacheFolder, maxCachedFiles);
}

function loadedFileFor(environment: GateEnvironment, commit: string, check: Check): string {
  const variables = Object.entries(process.env).filter(([name]) => searchPath.test(name));
  return fileFor(environment, JSON.stringify(['loaded', commit, variables.sort()]), check);
}

/** Returns the ids of the source areas that the check is known to load from the worktree (see loading.ts). */
export async function readLoadedAreas(
  environment: GateEnvironment,
  commit: string,
  check: Check,
): Promise<string[]> {
  if (linksWorktree.test(environment.settings.setup ?? '')) return [];
  return parseJson(await readIfExists(loadedFileFor(environment, commit, check)), z.array(z.string())) ?? [];
}

export async function cacheLoadedAreas(
  environment: GateEnvironment,
  commit: string,
  check: Check,
  areas: string[],
): Promise<void> {
  await writeAtomically(loadedFileFor(environment, commit, check), JSON.stringify(areas), { durable: false });
  await removeOldest(environment.cacheFolder, maxCachedFiles);
}
