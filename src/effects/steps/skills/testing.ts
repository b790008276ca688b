// Tests a skill in three layers: tflo checks its structure and runs its scripts; an agent judges scenarios.
import path from 'node:path';
import { findQuoteMistake } from '../../../gate/rules/criteria.ts';
import { findFilesOutside } from '../../../gate/skill/outside-files.ts';
import { runSkillScripts } from '../../../gate/skill/scripts.ts';
import { structureFaults, type Fault } from '../../../gate/skill/structure.ts';
import type { EffectResult } from '../../../model/event.ts';
import { failed, type Result } from '../../../model/failure.ts';
import { planner, type Judgement, type Verdict } from '../../../playbooks/roles/skill/testing.ts';
import { bullets } from '../../../support/markdown.ts';
import { refuseLinkOut } from '../../../support/paths.ts';
import { clipMiddle, plural } from '../../../support/text.ts';
import { minutesToMs } from '../../../support/time.ts';
import type { EffectContext } from '../../context.ts';
import { watchGitConfig } from '../../git-config-guard.ts';
import { readRoleAnswer, type StepResult } from '../../stored-artifacts.ts';
import { readyWorktree } from '../../worktree/acquire.ts';
import { readTextInside } from '../documents.ts';
import type { RoleHooks } from '../role-hooks.ts';
import { fixesFor, readSkillTests, renderTestResults, saveSkillTests, summarizeLayers } from './results.ts';
import { skillFolderBriefing } from './writing.ts';

async function openSkillFolder(context: EffectContext) {
  const worktree = await readyWorktree(context);
  if (failed(worktree)) return worktree;
  const dir = path.join(worktree.dir, context.state.facts.skill ?? '');
  // A link in place of the folder itself is a fault of the skill, which its author is told to fix.
  await refuseLinkOut(worktree.root, path.dirname(dir));
  return { worktree, dir };
}

/** Finds faults in the skill's structure, changes outside its folder, and a SKILL.md that git ignores. */
async function findFaults(context: EffectContext) {
  const { services, state } = context;
  const found = await openSkillFolder(context);
  if (failed(found)) return found;
  const snapshot = await found.worktree.snapshotAsCommit();
  if (failed(snapshot)) return snapshot;
  const changed = await services.repository.changedFiles(state.work.baseCommit, snapshot.tree);
  if (failed(changed)) return changed;
  const folder = path.posix.join(services.repository.prefix, state.facts.skill ?? '');
  const faults: Fault[] = await structureFaults(found.dir);
  if (faults.length === 0 && !changed.some((file) => file.path === `${folder}/SKILL.md`))
    faults.push({ file: 'SKILL.md', problem: 'git ignores SKILL.md, so it cannot be committed.' });
  for (const file of findFilesOutside(changed, folder).slice(0, 20))
    faults.push({ file, problem: `${file} is outside the skill's folder, and must be as it was.` });
  return { ...found, faults, commit: snapshot.commit };
}

export async function checkSkill(context: EffectContext): Promise<Result<StepResult>> {
  const found = await findFaults(context);
  if (failed(found)) return found;
  const { faults } = found;
  return faults.length === 0
    ? { summary: 'Sound' }
    : { summary: plural(faults.length, 'fault'), objection: bullets(faults.map(({ problem }) => problem)) };
}

export async function testSkill(context: EffectContext): Promise<Result<StepResult | EffectResult>> {
  const { services, state, scope, artifacts, onActivity } = context;
  const found = await findFaults(context);
  if (failed(found)) return found;
  // The scripts are the agent's code, and can change the repository's hooks just as the agent can.
  const checkGitConfig = await watchGitConfig(context, found.worktree, 'test-skill');
  if (failed(checkGitConfig)) return checkGitConfig;
  const isUnsound = found.faults.length > 0;
  const scripts = isUnsound
    ? undefined
    : await runSkillScripts({
        dir: found.dir,
        scratch: state.work.scratch?.dir ?? artifacts.pathOf('scratch'),
        processes: services.processes,
        denials: services.denials,
        scope,
        timeoutMs: minutesToMs(services.settings.limits.checkMinutes),
        logFile: (name) => artifacts.pathOf(`logs/${name}.log`),
        onActivity,
      });
  const gitConfigChange = await checkGitConfig();
  if (gitConfigChange) return gitConfigChange;
  if (failed(scripts)) return scripts;
  const planned = (await readRoleAnswer(planner, state, artifacts))?.scriptTests ?? [];
  const lacksScripts = planned.length > 0 && scripts?.length === 0;
  const tests = { commit: found.commit, faults: found.faults, scripts, lacksScripts };
  await saveSkillTests(artifacts, tests);
  const summary = summarizeLayers(tests).slice(0, 2).join('; ');
  return { summary, artifact: renderTestResults(tests), facts: { isUnsound } };
}

export const judgeHooks: RoleHooks<Judgement> = {
  briefing: (context) => [skillFolderBriefing(context)],
  async inspect(context, _task, { scenarios: judgements }) {
    const { state, artifacts } = context;
    const found = await openSkillFolder(context);
    if (failed(found)) return found;
    await refuseLinkOut(found.worktree.root, found.dir);
    const planned = (await readRoleAnswer(planner, state, artifacts))?.scenarios ?? [];
    const mistakes: string[] = [];
    const scenarios = [];
    for (const [index, { kind, request }] of planned.entries()) {
      const matching = judgements.filter(({ number }) => number === index + 1);
      const judgement = matching.find(({ passed }) => !passed) ?? matching[0];
      const name = judgement?.file?.replace(`${state.facts.skill ?? ''}/`, '');
      const file = name === undefined ? undefined : await readTextInside(found.dir, name);
      const cited = file && { path: file.name, content: file.text };
      const quoteMistake = judgement?.passed ? findQuoteMistake(judgement, cited) : undefined;
      const mistake = judgement ? quoteMistake : 'is missing from the review';
      if (mistake !== undefined) mistakes.push(`Scenario ${index + 1} ${mistake}.`);
      else if (judgement) scenarios.push({ ...judgement, kind, request, file: file?.name });
    }
    if (mistakes.length > 0) return { problem: mistakes.join(' ') };
    const tests = { ...(await readSkillTests(artifacts)), scenarios };
    await saveSkillTests(artifacts, tests);
    return { artifact: renderTestResults(tests) };
  },
};

/** Overrules the checker if it approves a skill whose tests fail. */
export const checkerHooks: RoleHooks<Verdict> = {
  briefing: (context) => [skillFolderBriefing(context)],
  async inspect({ artifacts }, _task, verdict) {
    const tests = await readSkillTests(artifacts);
    const failures = fixesFor(tests);
    if (failures.length === 0) return {};
    const script = tests.scripts?.find(({ passed }) => !passed);
    const summary = `${verdict.summary} tflo overrules that, since a test failed.`;
    const overruled: Verdict = { ...verdict, verdict: 'needs-improvement', summary, fixes: failures };
    const answer = verdict.verdict === 'approved' ? overruled : verdict;
    if (!script) return { answer };
    const { command, exitCode, output } = script;
    return { answer, ran: { command, exitCode, output: clipMiddle(output, 1500) } };
  },
};
