// Shows that the tests load the worktree's code. An editable install, a link or a search path can make them
// load the person's checkout instead, and then they pass whatever the commit does.
import { failed, type Result } from '../../model/failure.ts';
import type { Check } from '../../model/settings.ts';
import { readSourceAreas, type Area, type Source } from '../change/areas.ts';
import { breakageMessage, broken, familyOf } from '../change/breakage.ts';
import { isDependency } from '../change/conventions.ts';
import { importersOf, isMentioned } from '../change/references.ts';
import type { Change } from '../change/types.ts';
import { failuresIn, newSince, troubleOf } from '../compare.ts';
import { readLoaded, rememberLoaded } from './base-cache.ts';
import { trialOf } from './lab.ts';
import { isGreen } from './outcomes.ts';
import { runSession } from './session.ts';
import type { Bench, Trial } from './types.ts';

export interface Loading {
  /** Source that the tests use, though not the worktree's copy of it. */
  elsewhere?: Area;
  /** Source that no test uses at all. */
  unused: Area[];
  trials: Trial[];
}

interface Experiment {
  bench: Bench;
  change: Change;
  check: Check;
  /** The test check on the commit as it is. */
  intact: Trial;
  trials: Trial[];
  /** The ids of the areas that tests are known to load, and `anySource` if they load any. */
  loaded: Set<string>;
}

const anySource = '*';
const maxBroken = 500;

/** For the areas that the change touches. With a change of no files, for the project's source as a whole. */
export async function showLoading(
  bench: Bench,
  change: Change,
  check: Check,
  intact: Trial,
): Promise<Result<Loading>> {
  const loading: Loading = { unused: [], trials: [] };
  const changed = change.files.filter(({ path, kinds }) => kinds.includes('code') && familyOf(path));
  const { isRed, run } = troubleOf(intact);
  // A run in which nothing passes cannot get worse.
  if ((change.files.length > 0 && changed.length === 0) || (isRed && !run.tests.totals?.passed))
    return loading;
  const source = await readSourceAreas(change);
  if (failed(source)) return source;
  // Such a change may move what the tests load, so what is known of the base does not hold for it.
  const changesSetUp = change.files.some(
    ({ path, kinds }) => kinds.includes('setting') || isDependency(path),
  );
  const key = changesSetUp ? change.commit : change.base;
  const loaded = new Set(await readLoaded(bench, key, check));
  const known = loaded.size;
  const experiment = { bench, change, check, intact, trials: loading.trials, loaded };

  if (change.files.length === 0) {
    const isElsewhere = await loadsNoneButNames(experiment, source, source.areas);
    if (failed(isElsewhere)) return isElsewhere;
    if (isElsewhere) loading.elsewhere = source.areas.toSorted((a, b) => b.files.length - a.files.length)[0];
  }
  for (const area of new Set(changed.flatMap(({ path }) => source.areaOf(path) ?? []))) {
    const use = loaded.has(area.id) ? 'loaded' : await useOf(experiment, source, area);
    if (failed(use)) return use;
    if (use === 'unused') loading.unused.push(area);
    if (use === 'elsewhere') return { ...loading, elsewhere: area };
  }
  if (loaded.size > known) await rememberLoaded(bench, key, check, [...loaded]);
  return loading;
}

async function useOf(
  experiment: Experiment,
  source: Source,
  area: Area,
): Promise<Result<'loaded' | 'elsewhere' | 'unused'>> {
  const isNoticed = await noticesBreaking(experiment, area.files);
  if (failed(isNoticed)) return isNoticed;
  if (isNoticed) {
    experiment.loaded.add(area.id).add(anySource);
    return 'loaded';
  }
  const isElsewhere = await loadsNoneButNames(experiment, source, [area], source.areas.length === 1);
  if (isElsewhere) return failed(isElsewhere) ? isElsewhere : 'elsewhere';
  // If a file that imports the area by name is loaded, then the area is too, and so from another place.
  const importers = await importersOf(experiment.change, source, area);
  const isImported = failed(importers) ? importers : await noticesBreaking(experiment, importers);
  return failed(isImported) ? isImported : isImported ? 'elsewhere' : 'unused';
}

/** Whether the tests pass with all the source broken, although they speak of these areas. */
async function loadsNoneButNames(
  experiment: Experiment,
  source: Source,
  areas: readonly Area[],
  isTried = false,
): Promise<Result<boolean>> {
  const { change, check, loaded } = experiment;
  if (loaded.has(anySource)) return false;
  const isNoticed =
    !isTried &&
    (await noticesBreaking(
      experiment,
      source.areas.flatMap(({ files }) => files),
    ));
  if (failed(isNoticed)) return isNoticed;
  if (!isNoticed) return isMentioned(change, check, source, areas);
  loaded.add(anySource);
  if (source.areas.length === 1) for (const { id } of source.areas) loaded.add(id);
  return false;
}

async function noticesBreaking(
  { bench, change, check, intact, trials }: Experiment,
  candidates: readonly string[],
): Promise<Result<boolean>> {
  const { repository, commit } = change;
  const changed = new Set(change.files.map(({ path }) => path));
  // The files at the top are those that the others are reached through.
  const rank = (path: string) => (changed.has(path) ? 0 : path.split('/').length);
  const paths = candidates.toSorted((a, b) => rank(a) - rank(b)).slice(0, maxBroken);
  const texts = await repository.readFiles(paths.map((path) => ({ commit, path })));
  if (failed(texts)) return texts;
  // A command that counts no tests may only compile the source, and not run it.
  const whenRun = troubleOf(intact).run.tests.totals !== undefined;
  const edits = paths.map((path, index) => ({ path, text: broken(path, texts[index] ?? '', { whenRun }) }));
  const overlay = await repository.compose(commit, edits);
  if (overlay === undefined || failed(overlay)) return overlay ?? false;
  const ran = await runSession(
    { ...bench, logFile: (name) => bench.logFile(`${name}-${trials.length + 1}`) },
    { tree: 'broken', commit: overlay, checks: [check] },
  );
  if (failed(ran)) return ran;
  trials.push(trialOf(ran, check));
  return isWorse(trialOf(ran, check), intact);
}

function isWorse(trial: Trial, intact: Trial): boolean {
  const [before, after] = [troubleOf(intact), troubleOf(trial)];
  const passed = ({ run }: typeof before) => run.tests.totals?.passed ?? 0;
  if (passed(after) < passed(before) - before.flaky.length) return true;
  if (isGreen(after.run)) return false;
  if (isGreen(intact.run)) return true;
  return (
    newSince(before, after, (path) => path).failing.length > 0 ||
    failuresIn(after.run).some(({ message }) => message?.includes(breakageMessage))
  );
}
