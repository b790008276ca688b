// Caches what the checks showed about a base commit, so that the next ticket need not run them again. Only
// passing results are cached: a failure may come from the machine, such as a database that is down.
import path from 'node:path';
import * as z from 'zod';
import type { Check } from '../../model/settings.ts';
import { readIfExists, removeOldest, writeAtomically } from '../../support/files.ts';
import { parseJson } from '../../support/json.ts';
import { digest } from '../../support/text.ts';
import { didPass } from './outcomes.ts';
import type { CheckResult, CheckRun, GateEnvironment } from './types.ts';

/** Raise this whenever tflo names tests differently, so that cached names are not compared with new ones. */
const readerVersion = 1;
const maxCachedFiles = 60;

/** The variables that tell programs where to look for code. */
const searchPath = /(PATH|LIB)$|^(NODE_OPTIONS|RUBYOPT|PERL5OPT|VIRTUAL_ENV|CONDA_PREFIX|GOFLAGS|GOWORK)$/i;
/** A `setup` like this may point a shared environment at whichever worktree ran it last. */
const editableInstall = /\binstall\b.*\s(-e|--editable)\b|\s(link|develop)\b/;

export function createBaseCache({ cacheFolder, settings, denials }: GateEnvironment, check: Check) {
  const { setup, build, services, copy } = settings;
  const commands = [check.name, check.run, check.report, setup, build, services, copy];
  async function fileFor(key: string): Promise<string> {
    const inputs = [readerVersion, process.version, key, ...commands, await denials.currentSetting()];
    return path.join(cacheFolder, `${digest(JSON.stringify(inputs))}.json`);
  }
  const variables = Object.entries(process.env).filter(([name]) => searchPath.test(name));
  const areasKey = (commit: string) => JSON.stringify(['loaded', commit, variables.sort()]);

  async function write(key: string, value: unknown): Promise<void> {
    await writeAtomically(await fileFor(key), JSON.stringify(value), { durable: false });
    await removeOldest(cacheFolder, maxCachedFiles);
  }

  return {
    async readResult(base: string): Promise<CheckResult | undefined> {
      const text = await readIfExists(await fileFor(base));
      try {
        const run = JSON.parse(text ?? '') as CheckRun;
        return didPass(run) ? { run: { ...run, isCached: true } } : undefined;
      } catch {
        return undefined;
      }
    },
    async saveIfPassed(base: string, { run, isBlocked }: CheckResult): Promise<void> {
      if (!isBlocked && didPass(run)) await write(base, { ...run, output: '' });
    },
    /** Returns the ids of the source packages that the check is known to load from the worktree (see loading.ts). */
    async readLoadedAreas(commit: string): Promise<string[]> {
      if (editableInstall.test(setup ?? '')) return [];
      return parseJson(await readIfExists(await fileFor(areasKey(commit))), z.array(z.string())) ?? [];
    },
    saveLoadedAreas: (commit: string, areas: string[]) => write(areasKey(commit), areas),
  };
}
