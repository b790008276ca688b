// The `skill` rule proves an Agent Skill. Only its folder may change, its structure must be valid, and its own
// test scripts must pass.
import path from 'node:path';
import { failed } from '../../model/failure.ts';
import type { ChangedFile } from '../../model/ports/repository.ts';
import type { Finding } from '../../model/proof.ts';
import { refuseLinkOut } from '../../support/paths.ts';
import { plural } from '../../support/text.ts';
import { minutesToMs } from '../../support/time.ts';
import { treeNames } from '../checks/outcomes.ts';
import { blocker, type Rule, type RuleInput, type Verdict } from '../rule.ts';
import { isIn, findFilesOutside } from '../skill/outside-files.ts';
import { runSkillScripts, type ScriptRun } from '../skill/scripts.ts';
import { structureFaults, type Fault } from '../skill/structure.ts';
import { limitFindings } from '../wording.ts';
import { protectedFiles } from './protected.ts';

const rule = 'skill';

function skillOf({ skill, change }: RuleInput): { folder: string; scratch: string } {
  if (!skill) throw new Error('A skill rule was applied to something that is not a skill.');
  const folder = path.posix.join(change.repository.prefix, skill.folder.replaceAll('\\', '/'));
  return { ...skill, folder: folder.replace(/\/$/, '') };
}

/** The `protected` rule, except for the skill's own folder, which the ticket was asked to change. */
export const protectedOutsideSkill: Rule = {
  name: protectedFiles.name,
  async apply(input) {
    const { folder } = skillOf(input);
    const verdict = await protectedFiles.apply(input);
    if (failed(verdict)) return verdict;
    const findings = verdict.findings.filter(({ file }) => !isIn(folder, file));
    return { summary: `${plural(findings.length, 'protected file')} touched outside the skill`, findings };
  },
};

export const skill: Rule = {
  name: rule,
  async apply(input) {
    const { environment, change } = input;
    const { folder, scratch } = skillOf(input);
    const outside = judgeOutsideFiles(change.files, folder);
    if (outside.findings.length > 0) return outside;
    // A skill does not depend on the project, so a failure of the project's `setup` is ignored.
    const checkedOut = await environment.checkOut(change.commit);
    if (failed(checkedOut)) return checkedOut;
    const dir = path.join(checkedOut.worktree.root, folder);
    await refuseLinkOut(checkedOut.worktree.root, path.dirname(dir));
    const faults = await structureFaults(dir);
    if (faults.length > 0) return judgeStructure(faults, folder);
    const timeoutMs = minutesToMs(environment.settings.limits.checkMinutes);
    const runs = await runSkillScripts({ ...environment, dir, scratch, timeoutMs });
    return failed(runs) ? runs : judgeScripts(runs, folder);
  },
};

function judgeOutsideFiles(files: readonly ChangedFile[], folder: string): Verdict {
  const findings = findFilesOutside(files, folder).map((file) =>
    blocker(rule, `${file} lies outside the skill's folder, ${folder}: undo the change to it.`, { file }),
  );
  const summary = `${plural(findings.length, 'file')} changed outside the skill`;
  return { summary, findings: limitFindings(findings) };
}

function judgeStructure(faults: readonly Fault[], folder: string): Verdict {
  const findings = faults.map(({ file, line, problem }) =>
    blocker(rule, problem, { file: path.posix.join(folder, file), line }),
  );
  const summary = `${plural(faults.length, 'fault')} in the structure, so no script ran`;
  return { summary, findings: limitFindings(findings) };
}

function judgeScripts(runs: readonly ScriptRun[], folder: string): Verdict {
  const findings = runs
    .filter(({ passed }) => !passed)
    .map(({ file, exitCode, output }): Finding => {
      const message = `${file} ${exitCode === undefined ? 'did not run to its end' : `exited with ${exitCode}`}.`;
      return { rule, blocking: true, message, output, file: `${folder}/${file}` };
    });
  const scripts =
    runs.length > 0
      ? `${runs.length - findings.length} of ${plural(runs.length, 'script')} passed`
      : 'it has no test scripts';
  return {
    summary: `The structure is valid; ${scripts}`,
    findings: limitFindings(findings),
    runs: runs.map(({ file: name, command, exitCode, durationMs }) => {
      return { name, command, on: treeNames.commit, exitCode, durationMs };
    }),
  };
}
