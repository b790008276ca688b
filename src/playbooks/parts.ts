// Splits work into parts that agents do in parallel, and joins their answers again.
import path from 'node:path';
import type { Plan } from './roles/architect.ts';
import type { CommonAnswer } from './roles/role.ts';

/** Each part costs an agent, and may cost a worktree. */
const maxParts = 4;

/** Limits a list to `maxParts` by merging the surplus into the last item. */
export function limitParts<T>(items: readonly T[], merge: (rest: T[]) => T): T[] {
  return items.length > maxParts
    ? [...items.slice(0, maxParts - 1), merge(items.slice(maxParts - 1))]
    : [...items];
}

/** In the architect's answer, the plan's tasks are called `steps`. */
type Tasks = Plan['steps'];

/** The plan's groups, merged where they share a file. If any task has no group or no files, the whole plan is one group. */
export function independentGroups({ steps }: Pick<Plan, 'steps'>): Tasks[] {
  if (steps.some(({ group, files }) => group === undefined || files.length === 0)) return [steps];
  const filesOf = (task: Tasks[number]) =>
    task.files.map(
      (file) => `${path.posix.normalize(file.replaceAll('\\', '/')).replace(/\/$/, '').toLowerCase()}/`,
    );
  const areDependent = (a: Tasks[number], b: Tasks[number]) =>
    String(a.group) === String(b.group) ||
    filesOf(a).some((one) => filesOf(b).some((other) => one.startsWith(other) || other.startsWith(one)));
  const groups = steps.reduce<Tasks[]>((soFar, task) => {
    const dependent = soFar.filter((group) => group.some((other) => areDependent(task, other)));
    return [...soFar.filter((group) => !dependent.includes(group)), [...dependent.flat(), task]];
  }, []);
  const inOrder = (group: Tasks) => steps.filter((task) => group.includes(task));
  const positionOf = (group: Tasks) => steps.findIndex((task) => group.includes(task));
  groups.sort((a, b) => positionOf(a) - positionOf(b));
  return limitParts(groups, (rest) => rest.flat()).map(inOrder);
}

export function groupName(group: Tasks): string {
  return [...new Set(group.map((task) => String(task.group)))].join(', ');
}

/** Joins answers field by field: lists are concatenated, and texts follow one another. Nothing is reworded. */
export function joinAnswers<Answer extends CommonAnswer>(answers: readonly Answer[]): Answer {
  const fields = answers.flatMap((answer) => Object.entries<unknown>(answer));
  const joined = [...new Set(fields.map(([key]) => key))].map((key) => {
    const values = fields
      .filter(([name, value]) => name === key && value !== undefined)
      .map(([, value]) => value);
    const isText = values.every((value) => typeof value === 'string');
    const distinct = [...new Set(values.flat())];
    return [key, isText ? distinct.join('\n\n') : distinct];
  });
  return Object.fromEntries(joined) as Answer;
}

/**
 * Returns the parts that can be joined, and the files that prevent the others. A file conflicts
 * if an earlier part changed it too, or if it is in `changedElsewhere`: the files that changed in the ticket's own
 * worktree while the part was built in another.
 */
export function findConflicts<
  Part extends { files: readonly string[]; changedElsewhere?: readonly string[] },
>(parts: readonly Part[]): { joinable: Part[]; files: string[] } {
  const found = { joinable: [] as Part[], files: [] as string[] };
  // A file also conflicts with a folder of the same name, and some file systems ignore letter case.
  const keyOf = (file: string) => `${file.toLowerCase()}/`;
  for (const part of parts) {
    const takenPaths = [
      ...(part.changedElsewhere ?? []),
      ...found.joinable.flatMap(({ files }) => files),
    ].map(keyOf);
    const conflicting = part.files.filter((file) =>
      takenPaths.some((key) => key.startsWith(keyOf(file)) || keyOf(file).startsWith(key)),
    );
    if (conflicting.length === 0) found.joinable.push(part);
    found.files.push(...conflicting);
  }
  return found;
}
