// Checks the conductor's settings for mistakes that the schema cannot express, such as a loop of labels. A
// chain is a setting that adds one label when another label's job has succeeded.
import {
  isForIssues,
  isForPulls,
  isOneOf,
  isSameLabel,
  jobLabels,
  labelIdOf,
  labelIds,
  labelName,
  workLabels,
  type JobLabel,
  type LabelId,
} from '../model/labels.ts';
import type { Settings } from '../model/settings.ts';
import type { SettingsProblem } from './explain.ts';

type Chains = Settings['conductor']['chains'];

export function findConductorProblem({ conductor, pullRequest }: Settings): SettingsProblem | undefined {
  const { labels, chains } = conductor;
  for (const id of labelIds) {
    const name = labels[id];
    const duplicate = labelIds.find(
      (other) => other !== id && isSameLabel(labelName(other, labels), name ?? ''),
    );
    if (duplicate)
      return {
        path: ['conductor', 'labels', id],
        problem: `the labels ${id} and ${duplicate} would have the same name.`,
        fix: 'Give each a name of its own.',
      };
  }
  if (pullRequest.labels.some((name) => labelIdOf(name, labels) === 'merge-ready'))
    return {
      path: ['pullRequest', 'labels'],
      problem: `"pullRequest.labels" has ${labelName('merge-ready', labels)}, so tflo would approve its own work in your name.`,
      fix: 'Remove it. To let the agent\'s review stand in for yours, set "conductor.chains" to { "review-agent": "merge-ready" }.',
    };
  return jobLabels.map((from) => findChainProblem(from, chains)).find(Boolean);
}

function findChainProblem(from: JobLabel, chains: Chains): SettingsProblem | undefined {
  const to = chains[from];
  if (to === undefined) return undefined;
  const refuse = (problem: string, fix: string) => ({
    path: ['conductor', 'chains', from],
    problem: `the chain from ${from} to ${to} ${problem}.`,
    fix,
  });
  const cycle = findPathTo(from, [to], chains);
  if (cycle) return refuse(`feeds itself: ${[from, ...cycle].join(' → ')}`, 'Remove one of those links.');
  if (to === 'merge-ready' && from !== 'review-agent')
    return refuse('would approve nothing', 'Only review-agent can lead to merge-ready.');
  const jobEndsOnPullRequest = isOneOf(workLabels, from) || isForPulls(from);
  return (jobEndsOnPullRequest ? isForPulls(to) : isForIssues(to))
    ? undefined
    : refuse(
        `leads from ${jobEndsOnPullRequest ? 'a pull request' : 'an issue'} to a label that is not for one`,
        'Choose another label.',
      );
}

/** The labels that tflo adds by default after the job for `id` has succeeded. */
function defaultNextLabels(id: LabelId): LabelId[] {
  if (id === 'needs-triage') return ['agent'];
  return isOneOf(workLabels, id) || id === 'needs-rework' ? ['review-agent'] : [];
}

/** Extends `path` along chains and default labels until it reaches `goal`, if it can. */
function findPathTo(goal: LabelId, path: LabelId[], chains: Chains): LabelId[] | undefined {
  const last = path.at(-1) ?? goal;
  if (last === goal) return path;
  const chained = isOneOf(jobLabels, last) ? chains[last] : undefined;
  return [...defaultNextLabels(last), ...(chained ? [chained] : [])]
    .filter((next) => !path.includes(next))
    .map((next) => findPathTo(goal, [...path, next], chains))
    .find(Boolean);
}
