// Verifies that the tests load the worktree's code. An editable install, a link or a search path can make them
// load the user's checkout instead, and then they pass whatever the commit does. To find out, tflo breaks the
// source on purpose and sees whether the tests notice. It breaks one area (one package) at a time.
import { failed, type Result } from '../../model/failure.ts';
import type { Check } from '../../model/settings.ts';
import { isProductData, readSourceAreas, type Area, type SourceAreas } from '../change/areas.ts';
import { breakPythonAt, breakSource, familyOf, makeUnparsable, showsBreakage } from '../change/breakage.ts';
import { hasKind, readFromCommit, touches, type Change } from '../change/change.ts';
import { commandsIn, staticTool, testRunner } from '../change/commands.ts';
import { breakageMessage } from '../change/compiled-breakage.ts';
import { isDependency } from '../change/conventions.ts';
import { importersOf, isMentioned } from '../change/references.ts';
import { findCheckFailures, findNewFailures } from '../compare.ts';
import { createBaseCache } from './base-cache.ts';
import { resultFor } from './check-runner.ts';
import { didPass, failuresIn, lastRun, passedCount } from './outcomes.ts';
import { runChecksOnCommit, withLogSuffix } from './run-checks.ts';
import type { CheckResult, CheckRun, GateEnvironment } from './types.ts';

interface LoadingResult {
  /** Source that the tests use, but load from another copy. */
  loadedElsewhere?: Area;
  /** Source that no test uses at all. */
  unused: Area[];
  /** Source whose breakage fails the check, though perhaps in a compiler or a linter, before any test. */
  notShown: Area[];
  /** The ids of the areas that the tests are known to load from the worktree. */
  loaded: Set<string>;
  brokenRuns: CheckResult[];
}

interface Experiment extends Pick<LoadingResult, 'brokenRuns' | 'loaded'> {
  environment: GateEnvironment;
  change: Change;
  check: Check;
  /** The result of the test check on the unbroken commit. */
  intact: CheckResult;
  source: SourceAreas;
}

/** This id in `loaded` means that the tests load at least some of the worktree's source. */
const anySource = '*';
const maxFilesBroken = 500;
/** A step like this cannot be wrapped in a subshell, because the later steps depend on its effect. */
const changesShell = /^\s*((cd|pushd|export|set|unset|source|\.)\s|\w+=\S*\s*$)/;

/** Checks the areas that the change touches. For a change with no files, checks the project's source as a whole. */
export async function verifyLoading(
  environment: GateEnvironment,
  change: Change,
  check: Check,
  intact: CheckResult,
): Promise<Result<LoadingResult>> {
  const loading: LoadingResult = { unused: [], notShown: [], loaded: new Set(), brokenRuns: [] };
  const changed = change.files.filter(
    (file) => hasKind(file, 'code') && (familyOf(file.path) ?? isProductData(file)),
  );
  const { isFailing, run } = findCheckFailures(intact);
  // If no test passes, breaking the source cannot make the result worse, so it would show nothing.
  if ((change.files.length > 0 && changed.length === 0) || (isFailing && !run.tests.totals?.passed))
    return loading;
  // New settings or dependencies may alter what the tests load, so the base's cached answer does not apply.
  const changesSetUp = touches(change, 'setting') || change.files.some(({ path }) => isDependency(path));
  // What changed tests load says nothing about the base's tests, so it is cached under the commit.
  const key = changesSetUp || touches(change, 'test', 'support') ? change.commit : change.base;
  const keys = changesSetUp ? [key] : [key, change.base];
  const cache = createBaseCache(environment, check);
  const cached = await Promise.all(keys.map((commit) => cache.readLoadedAreas(commit)));
  const loaded = (loading.loaded = new Set(cached.flat()));
  const cachedCount = loaded.size;

  const isWholeProject = change.files.length === 0;
  if (isWholeProject && loaded.has(anySource)) return loading;
  const source = await readSourceAreas(change);
  if (failed(source)) return source;
  const experiment = { environment, change, check, intact, source, brokenRuns: loading.brokenRuns, loaded };
  const projectAreas = isWholeProject ? source.inFamily().areas : [];
  if (projectAreas.length > 1) {
    const isElsewhere = await usesOnlyAnotherCopy(experiment, projectAreas);
    if (failed(isElsewhere)) return isElsewhere;
    if (isElsewhere)
      loading.loadedElsewhere = projectAreas.toSorted((a, b) => b.files.length - a.files.length)[0];
  }
  const codeAreas = changed.flatMap(({ path }) => source.areaOf(path) ?? []);
  const dataAreas = changed.filter(isProductData).flatMap(({ path }) => source.areasReading(path));
  const touched = [...codeAreas, ...dataAreas];
  for (const area of projectAreas.length === 1
    ? projectAreas
    : new Map(touched.map((each) => [each.id, each])).values()) {
    const use = loaded.has(area.id) ? 'loaded' : await probeArea(experiment, area);
    if (failed(use)) return use;
    if (use === 'elsewhere') return { ...loading, loadedElsewhere: area };
    if (use === 'loaded') loaded.add(area.id).add(anySource);
    else if (use === 'not-shown') loading.notShown.push(area);
    else if (isWholeProject || codeAreas.some(({ id }) => id === area.id)) loading.unused.push(area);
  }
  if (loaded.size > cachedCount) await cache.saveLoadedAreas(key, [...loaded]);
  return loading;
}

/** Breaks one area, and tells from the test results where the tests get that code from. */
async function probeArea(
  experiment: Experiment,
  area: Area,
): Promise<Result<'loaded' | 'not-shown' | 'elsewhere' | 'unused'>> {
  const { change, check, intact, source } = experiment;
  const result = await runBroken(experiment, area.files);
  if (failed(result)) return result;
  const isLoaded = isWorse(result, intact);
  const use = failsInTests(result, intact, area) || isLoneRunner(check) ? 'loaded' : 'not-shown';
  if (isLoaded && (passedIn(result) === 0 || area.files.length > maxFilesBroken)) return use;
  const isElsewhere =
    !isLoaded &&
    (await (source.inFamily().areas.length === 1
      ? isMentioned(change, check, source, [area])
      : usesOnlyAnotherCopy(experiment, [area])));
  if (isElsewhere) return failed(isElsewhere) ? isElsewhere : 'elsewhere';

  // If a file imports the broken area by name and still loads, it got the area from another copy. So break
  // those files too, and see whether more tests fail.
  const importers = await importersOf(change, source, area);
  if (failed(importers)) return importers;
  const { paths, line } = importers;
  const breakFile = (path: string, text: string) =>
    line && paths.includes(path) ? breakPythonAt(line, text) : breakSource(path, text);
  const secondResult =
    paths.length > 0 && (await runBroken(experiment, [...paths, ...(isLoaded ? area.files : [])], breakFile));
  if (failed(secondResult)) return secondResult;
  if (secondResult && (isLoaded ? passedIn(secondResult) < passedIn(result) : isWorse(secondResult, intact)))
    return 'elsewhere';
  return isLoaded ? use : 'unused';
}

/** Whether the tests still pass with all the source broken, although their text mentions these areas. */
async function usesOnlyAnotherCopy(experiment: Experiment, areas: readonly Area[]): Promise<Result<boolean>> {
  const { change, check, intact, source, loaded } = experiment;
  if (loaded.has(anySource)) return false;
  const all = source.inFamily().areas.flatMap(({ files }) => files);
  const result = await runBroken(experiment, all);
  if (failed(result)) return result;
  if (!isWorse(result, intact)) return isMentioned(change, check, source, areas);
  loaded.add(anySource);
  return false;
}

async function runBroken(
  { environment, change, check, brokenRuns }: Experiment,
  candidates: readonly string[],
  breakFile = breakSource,
): Promise<Result<CheckResult>> {
  const { repository, commit } = change;
  const changed = new Set(change.files.map(({ path }) => path));
  // Only so many files are broken: the changed ones first, then the shallowest, which tend to import the rest.
  const rank = (path: string) => (changed.has(path) ? 0 : path.split('/').length);
  const ranked = candidates.map((path) => ({ path, rank: rank(path) })).sort((a, b) => a.rank - b.rank);
  const paths = ranked.slice(0, maxFilesBroken).map(({ path }) => path);
  const texts = await readFromCommit(change, paths);
  if (failed(texts)) return texts;
  const editsBy = (edit: typeof breakSource) =>
    paths.map((path, index) => ({ path, text: edit(path, texts[index] ?? '') }));
  const edits = editsBy(breakFile);
  const isIntact = edits.every(({ text }, index) => text === texts[index]);
  const overlay = await repository.compose(commit, isIntact ? editsBy(makeUnparsable) : edits);
  if (failed(overlay)) return overlay;
  const checks = [{ ...check, run: allowEarlierStepsToFail(check.run, repository.root) }];
  const request = { tree: 'broken' as const, commit: overlay ?? commit, checks };
  const ran = await runChecksOnCommit(withLogSuffix(environment, brokenRuns.length + 1), request);
  if (failed(ran)) return ran;
  brokenRuns.push(resultFor(ran, check));
  return resultFor(ran, check);
}

/**
 * Rewrites `lint && test` so that a linter which rejects the broken source does not stop the tests. If the
 * command later moves to the user's checkout, every step before that may fail, even a compiler.
 */
function allowEarlierStepsToFail(command: string, checkout: string): string {
  const parts = command.split('&&');
  const isLinter = (part: string) => staticTool.test(part) && !testRunner.test(part);
  const hasTests = !parts.every(isLinter);
  const checkoutStep = parts.findIndex((part) => part.includes(checkout) && !isLinter(part));
  const mayFail = (part: string, index: number) =>
    index < checkoutStep ? !testRunner.test(part) && !changesShell.test(part) : hasTests && isLinter(part);
  const allowFailure = (part: string, index: number) =>
    mayFail(part, index) && !/["'()|;]/.test(part) ? ` (${part.trim()} || cd .) ` : part;
  return parts.map(allowFailure).join('&&').trim();
}

const passedIn = (result: CheckResult) => passedCount(lastRun(result));
const outputsOf = (run: CheckRun) => [run.output, ...failuresIn(run).map(({ message = '' }) => message)];

/** Whether the broken code ran, or a test runner counted more failures. A compiler's refusal is neither. */
function failsInTests({ run }: CheckResult, intact: CheckResult, { family }: Area): boolean {
  // Totals leave out files that did not load. In Go and Rust, such a failure is the compiler's.
  const failedIn = (each: CheckRun) =>
    Math.max(each.tests.totals?.failed ?? 0, /^(go|rust)$/.test(family) ? 0 : failuresIn(each).length);
  return outputsOf(run).some(showsBreakage) || failedIn(run) > failedIn(intact.run);
}

/** These tools compile the code for their own test run, so their compiler's refusal shows what the tests use. */
const buildAndTestTool =
  /^((go|cargo|dotnet|swift|mix|dart|flutter|sbt|stack|cabal|dune|nimble|gleam|forge|spago|odin|fpm|lein|zig( build)?) test|crystal spec|elm-test)( |$)/;

/** Whether the check is one test runner and nothing else, so that no other tool can have refused the code. */
function isLoneRunner({ run }: Check): boolean {
  const commands = commandsIn(run);
  const isRunner = (text: string) => testRunner.test(text) && !/&&|[;|]/.test(text) && !staticTool.test(text);
  return commands.length === 1 && commands.every(({ text }) => buildAndTestTool.test(text) || isRunner(text));
}

function isWorse(result: CheckResult, intact: CheckResult): boolean {
  const [before, after] = [findCheckFailures(intact), findCheckFailures(result)];
  if (passedIn(result) < passedIn(intact) - before.flaky.length) return true;
  if (didPass(after.run)) return false;
  return (
    // When tests are counted, another kind of failure, such as a coverage threshold, shows nothing.
    before.run.tests.totals === undefined ||
    findNewFailures(before, after, (path) => path).failing.length > 0 ||
    outputsOf(after.run).some((text) => text.includes(`Error: ${breakageMessage}`))
  );
}
