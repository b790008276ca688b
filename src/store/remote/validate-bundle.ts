// Checks a ticket that came from the remote. Anyone who can push can write a bundle, so none of it is
// trusted.
import * as z from 'zod';
import { isParcelPath } from '../../model/ports/refs.ts';
import type { State } from '../../model/state.ts';
import { startOf } from '../../model/work.ts';
import { parseJson } from '../../support/json.ts';
import { filesIn, type Files } from './shared-files.ts';

export const objectId = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/);

/**
 * Checks the values that become paths, branch names and command arguments, which the schema does not
 * restrict.
 */
export function findStateProblem(
  { work, steps, pending, escalation, commit, facts }: State,
  id: string,
): string | undefined {
  if (work.id !== id || !['ticket', 'dispatch'].includes(work.kind)) return 'its journal is of other work';
  if (work.scratch) return 'its journal names a scratch folder';
  if (work.kind === 'ticket' && [work.branch, work.rework?.branch].includes(work.base))
    return 'its branch is its base';
  // This machine may be allowed to push to branches that the bundle's author cannot.
  const isOwn = (branch: string) => (work.kind === 'dispatch' ? branch === '' : branch.startsWith(`${id}-`));
  if (![work.branch, work.rework?.branch ?? work.branch].every(isOwn))
    return "its branch is not the ticket's";
  const names = [
    ...work.playbook.steps.flatMap((step) => [step.id, step.produces, ...step.reads]),
    ...Object.keys(steps),
    ...pending.map((each) => each.id),
    ...[escalation?.toRead, ...(escalation?.artifacts ?? [])],
  ];
  const leavesFolder = (file = '') => /^([\\/]|\w:)|(^|[\\/])\.\.([\\/]|$)/.test(file);
  if (
    names.some((name) => name !== undefined && !isParcelPath(name)) ||
    [facts.document, facts.skill].some(leavesFolder)
  )
    return 'its journal names a file outside its folder';
  const commits = [work.baseCommit, startOf(work), work.rework?.head, commit].filter(
    (each) => each !== undefined,
  );
  return commits.every((each) => objectId.safeParse(each).success)
    ? undefined
    : 'its journal names a commit badly';
}

/**
 * tflo deletes the branch of a parallel step once it is merged, so a bundle must not name any other branch as
 * one.
 */
export function findPartsProblem(files: Files, id: string): string | undefined {
  const side = z.object({
    branch: z.string().startsWith(`tflo-part-${id}-`),
    holder: z.string().regex(/^\w{8,}$/),
  });
  const isValid = [...filesIn('steps/sides', files).values()].every((text) => parseJson(text, side));
  return isValid ? undefined : "it names a branch that is no part's";
}
