// How work is divided among agents that run side by side, and how their answers are put together again.
import path from 'node:path';
import type { Plan } from './roles/architect.ts';
import type { BaseAnswer } from './roles/role.ts';

/** Each part is an agent, and may be a worktree. */
const maxParts = 4;

/** What there is no room for goes to the last part. */
export function atMost<T>(items: readonly T[], merge: (rest: T[]) => T): T[] {
  return items.length > maxParts
    ? [...items.slice(0, maxParts - 1), merge(items.slice(maxParts - 1))]
    : [...items];
}

type PlanSteps = Plan['steps'];

/** The plan's groups, with those that share a file made one. A step that does not say where it works ties all. */
export function independentGroups({ steps }: Pick<Plan, 'steps'>): PlanSteps[] {
  if (steps.some(({ group, files }) => group === undefined || files.length === 0)) return [steps];
  const filesOf = (step: PlanSteps[number]) =>
    step.files.map(
      (file) => `${path.posix.normalize(file.replaceAll('\\', '/')).replace(/\/$/, '').toLowerCase()}/`,
    );
  const areTied = (a: PlanSteps[number], b: PlanSteps[number]) =>
    String(a.group) === String(b.group) ||
    filesOf(a).some((one) => filesOf(b).some((other) => one.startsWith(other) || other.startsWith(one)));
  const groups = steps.reduce<PlanSteps[]>((sofar, step) => {
    const tied = sofar.filter((group) => group.some((other) => areTied(step, other)));
    return [...sofar.filter((group) => !tied.includes(group)), [...tied.flat(), step]];
  }, []);
  const inOrder = (group: PlanSteps) => steps.filter((step) => group.includes(step));
  const placeOf = (group: PlanSteps) => steps.findIndex((step) => group.includes(step));
  return atMost(
    groups.sort((a, b) => placeOf(a) - placeOf(b)),
    (rest) => rest.flat(),
  ).map(inOrder);
}

export function groupName(group: PlanSteps): string {
  return [...new Set(group.map((step) => String(step.group)))].join(', ');
}

/** Lists are joined, and texts follow one another. Nothing is reworded. */
export function joinAnswers<Answer extends BaseAnswer>(answers: readonly Answer[]): Answer {
  const fields = answers.flatMap((answer) => Object.entries<unknown>(answer));
  const joined = [...new Set(fields.map(([key]) => key))].map((key) => {
    const values = fields
      .filter(([name, value]) => name === key && value !== undefined)
      .map(([, value]) => value);
    return [
      key,
      values.every((value) => typeof value === 'string')
        ? [...new Set(values)].join('\n\n')
        : [...new Set(values.flat())],
    ];
  });
  return Object.fromEntries(joined) as Answer;
}

/** The parts whose files can be laid over each other, and the files that an earlier part changed too, or that are `taken`. */
export function findClashes<Part extends { files: readonly string[]; taken?: readonly string[] }>(
  parts: readonly Part[],
): { fitting: Part[]; files: string[] } {
  const found = { fitting: [] as Part[], files: [] as string[] };
  // A file clashes with a folder of its name too, and letter case does not count on every disk.
  const keyOf = (file: string) => `${file.toLowerCase()}/`;
  for (const part of parts) {
    const taken = [...(part.taken ?? []), ...found.fitting.flatMap(({ files }) => files)].map(keyOf);
    const shared = part.files.filter((file) =>
      taken.some((key) => key.startsWith(keyOf(file)) || keyOf(file).startsWith(key)),
    );
    if (shared.length === 0) found.fitting.push(part);
    found.files.push(...shared);
  }
  return found;
}
