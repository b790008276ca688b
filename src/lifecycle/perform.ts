import type { Effect } from '../model/effect.ts';
import { hasTag } from '../model/failure.ts';
import { closeCard, comment, finishCard, returnCard, takeCard, updateStatus } from './effects/card.ts';
import { remember } from './effects/remember.ts';
import { runStep } from './effects/run-step.ts';
import { prepare, release } from './effects/worktree.ts';
import { askAboutChanges, checkGitIsTrusted } from './trust.ts';
import { withinBudget } from './within-budget.ts';
import type { Performer } from './world.ts';

/** The first agent does not wait for code that only the later effects need. */
function later<Kind extends Effect['kind']>(load: () => Promise<Performer<Kind>>): Performer<Kind> {
  return async (context, effect) => (await load())(context, effect);
}

const performers: { [Kind in Effect['kind']]: Performer<Kind> } = {
  'take-card': takeCard,
  prepare,
  'run-step': runStep,
  commit: later(async () => (await import('./effects/commit.ts')).commit),
  'run-gate': later(async () => (await import('./effects/run-gate.ts')).runGateEffect),
  'follow-base': later(async () => (await import('./effects/follow-base.ts')).followBase),
  push: later(async () => (await import('./effects/push.ts')).push),
  'open-pull-request': later(async () => (await import('./effects/open-pull-request.ts')).openPullRequest),
  conclude: later(async () => (await import('./effects/conclude.ts')).conclude),
  post: later(async () => (await import('./effects/post.ts')).post),
  release,
  'update-status': updateStatus,
  comment,
  'finish-card': finishCard,
  'return-card': returnCard,
  'close-card': closeCard,
  remember,
};

const needTrustedGit: Effect['kind'][] = ['prepare', 'run-step', 'commit', 'run-gate', 'follow-base', 'push'];

export const perform: Performer = async (context, effect) => {
  const untrusted = needTrustedGit.includes(effect.kind) && (await checkGitIsTrusted(context, effect));
  if (untrusted) return untrusted;
  return withinBudget(context, effect, async (held) => {
    const result = await (performers[effect.kind] as Performer)(held, effect);
    // `setup` ran again on the way and changed them, which is a question like any other such change.
    const isPlanted = hasTag(result, 'git-changed') && needTrustedGit.includes(effect.kind);
    return (isPlanted ? await askAboutChanges(context) : undefined) ?? result;
  });
};
