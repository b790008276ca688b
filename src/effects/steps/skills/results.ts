// The results of a skill's three layers of tests (structure, scripts and scenarios), as data and as Markdown.
import type { ScriptRun } from '../../../gate/skill/scripts.ts';
import type { Fault } from '../../../gate/skill/structure.ts';
import { describeExit } from '../../../model/escalation.ts';
import type { Judgement } from '../../../playbooks/roles/skill/testing.ts';
import type { Artifacts } from '../../../store/artifacts.ts';
import { blocks, bullets, code, fenced, inline, section } from '../../../support/markdown.ts';
import { clipMiddle, plural } from '../../../support/text.ts';

/** A layer is absent if an earlier failure stopped it from running. */
interface SkillTests {
  /** A commit of the worktree as it was tested. */
  commit?: string;
  faults?: Fault[];
  /** The plan calls for script tests, and the skill has none. */
  lacksScripts?: boolean;
  scripts?: ScriptRun[];
  scenarios?: (Judgement['scenarios'][number] & { kind: string; request: string })[];
}

const resultsFile = 'steps/skill-tests.json';

export function saveSkillTests(artifacts: Artifacts, tests: SkillTests): Promise<void> {
  return artifacts.writeJson(resultsFile, tests);
}

export async function readSkillTests(artifacts: Artifacts): Promise<SkillTests> {
  return ((await artifacts.readJson(resultsFile)) as SkillTests | undefined) ?? {};
}

function tally(results: readonly { passed: boolean }[] | undefined): string {
  if (!results) return 'not reached';
  return results.length === 0
    ? 'none to run'
    : `${results.filter(({ passed }) => passed).length} of ${results.length} passed`;
}

/** One line for each layer. */
export function summarizeLayers({ faults, scripts, lacksScripts, scenarios }: SkillTests): string[] {
  const structure = faults?.length ? plural(faults.length, 'fault') : faults ? 'sound' : 'not reached';
  return [
    `Structure: ${structure}`,
    `Scripts: ${lacksScripts ? 'failed, as the planned tests are missing' : tally(scripts)}`,
    `Scenarios: ${tally(scenarios)}`,
  ];
}

const describeRun = (run: ScriptRun) => (run.passed ? 'passed' : describeExit(run));

export function renderTestResults(tests: SkillTests): string {
  const { faults = [], scripts = [], scenarios = [] } = tests;
  const [structure, scriptsSummary, scenariosSummary] = summarizeLayers(tests);
  const scenarioLines = scenarios.map(({ number, kind, request, passed, why, file: name, line, quote }) => {
    const evidence = passed && name ? ` ${code(`${name}:${line ?? ''}`)}: "${inline(quote ?? '', 300)}"` : '';
    return `${number} (${kind}), "${inline(request, 300)}": ${passed ? 'passed' : '**failed**'}. ${inline(why)}${evidence}`;
  });
  const scriptLines = scripts.map((run) =>
    blocks(`${code(run.command)} ${describeRun(run)}.`, !run.passed && fenced(run.output, 3000)),
  );
  const faultLines = faults.map(({ problem }) => inline(problem));
  return blocks(
    '# Test results',
    section('Layer 1, checked by tflo', blocks(structure, bullets(faultLines))),
    section('Layer 2, run by tflo', blocks(scriptsSummary, ...scriptLines)),
    section('Layer 3, judged by an agent', blocks(scenariosSummary, bullets(scenarioLines))),
  );
}

/** Turns each failure into a fix for the skill's author to make. */
export function fixesFor({ faults = [], scripts = [], lacksScripts, scenarios = [] }: SkillTests) {
  const fixes = faults.map((fault) => ({ file: fault.file, fix: fault.problem }));
  const add = (name: string, fix: string) => fixes.push({ file: name, fix });
  if (lacksScripts) add('scripts/', "Add *.test.sh files for the test plan's script tests.");
  for (const run of scripts.filter(({ passed }) => !passed))
    add(run.file, `Make it pass. It ${describeRun(run)}:\n${clipMiddle(run.output, 1500)}`);
  for (const each of scenarios.filter(({ passed }) => !passed))
    add(each.file ?? 'SKILL.md', `Scenario ${each.number} failed. ${each.why}`);
  return fixes;
}
