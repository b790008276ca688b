// What the schema cannot see of the conductor's settings. Each is refused when tflo.json loads.
import {
  dispatchLabels,
  isForIssues,
  isForPulls,
  isOneOf,
  isSameLabel,
  labelIdOf,
  labelIds,
  labelName,
  workLabels,
  type DispatchLabel,
  type LabelId,
} from '../model/labels.ts';
import type { Settings } from '../model/settings.ts';

type Flaw = { path: string[]; problem: string; fix: string };
type Chains = Settings['conductor']['chains'];

export function conductorFlaw({
  conductor,
  pullRequest,
}: Pick<Settings, 'conductor' | 'pullRequest'>): Flaw | undefined {
  const { labels, chains } = conductor;
  for (const id of labelIds) {
    const name = labels[id];
    const twin = labelIds.find((other) => other !== id && isSameLabel(labelName(other, labels), name ?? ''));
    if (twin)
      return {
        path: ['conductor', 'labels', id],
        problem: `the labels ${id} and ${twin} would have the same name.`,
        fix: 'Give each a name of its own.',
      };
  }
  if (pullRequest.labels.some((name) => labelIdOf(name, labels) === 'merge-ready'))
    return {
      path: ['pullRequest', 'labels'],
      problem: `"pullRequest.labels" has ${labelName('merge-ready', labels)}, so tflo would approve its own work in your name.`,
      fix: 'Remove it. To let the agent\'s review stand in for yours, set "conductor.chains" to { "review-agent": "merge-ready" }.',
    };
  return dispatchLabels.map((from) => chainFlaw(from, chains)).find(Boolean);
}

function chainFlaw(from: DispatchLabel, chains: Chains): Flaw | undefined {
  const to = chains[from];
  if (to === undefined) return undefined;
  const flaw = (problem: string, fix: string) => ({
    path: ['conductor', 'chains', from],
    problem: `the chain from ${from} to ${to} ${problem}.`,
    fix,
  });
  const loop = pathBack(from, [to], chains);
  if (loop) return flaw(`feeds itself: ${[from, ...loop].join(' → ')}`, 'Remove one of those links.');
  if (to === 'merge-ready' && from !== 'review-agent')
    return flaw('would approve nothing', 'Only review-agent can lead to merge-ready.');
  const endsOnPull = isOneOf(workLabels, from) || isForPulls(from);
  return (endsOnPull ? isForPulls(to) : isForIssues(to))
    ? undefined
    : flaw(
        `leads from ${endsOnPull ? 'a pull request' : 'an issue'} to a label that is not for one`,
        'Choose another label.',
      );
}

/** What tflo adds by itself after a dispatch has succeeded. */
function usualNext(id: LabelId): LabelId[] {
  if (id === 'needs-triage') return ['agent'];
  return isOneOf(workLabels, id) || id === 'needs-rework' ? ['review-agent'] : [];
}

function pathBack(goal: LabelId, path: LabelId[], chains: Chains): LabelId[] | undefined {
  const last = path.at(-1) ?? goal;
  if (last === goal) return path;
  const chained = isOneOf(dispatchLabels, last) ? chains[last] : undefined;
  return [...usualNext(last), ...(chained ? [chained] : [])]
    .filter((next) => !path.includes(next))
    .map((next) => pathBack(goal, [...path, next], chains))
    .find(Boolean);
}
