// Anyone who may push can write a parcel, so nothing in one is taken on trust.
import * as z from 'zod';
import { isParcelPath } from '../../model/ports/refs.ts';
import type { State } from '../../model/state.ts';
import { startOf } from '../../model/work.ts';
import { parseJson } from '../../support/json.ts';
import { below, type Files } from './shared-files.ts';

export const objectId = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/);

/** The schema says nothing of the values that become paths, branches and arguments. */
export function problemWith(
  { work, steps, pending, escalation, commit, facts }: State,
  id: string,
): string | undefined {
  if (work.id !== id || !['ticket', 'dispatch'].includes(work.kind)) return 'its journal is of other work';
  if (work.scratch) return 'its journal names a scratch folder';
  if (work.kind === 'ticket' && [work.branch, work.rework?.branch].includes(work.base))
    return 'its branch is its base';
  // This machine may have leave to push where the journal's writer has none.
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

/** tflo deletes a part's branch when it is spent, so no other branch may pass for one. */
export function problemWithParts(files: Files, id: string): string | undefined {
  const side = z.object({
    branch: z.string().startsWith(`tflo-part-${id}-`),
    holder: z.string().regex(/^\w{8,}$/),
  });
  const isSound = [...below('steps/sides', files).values()].every((text) => parseJson(text, side));
  return isSound ? undefined : "it names a branch that is no part's";
}
