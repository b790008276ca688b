import { askAboutChanges, checkGitIsTrusted } from './git-config-guard.ts';
import type { Effect } from '../model/effect.ts';
import { hasTag } from '../model/failure.ts';
import { withinBudget } from './budget/within-budget.ts';
import type { EffectHandler } from './context.ts';
import { remember } from './remember.ts';
import { runStep } from './steps/run-step.ts';
import { closeCard, comment, finishCard, returnCard, takeCard, updateStatus } from './ticket/update.ts';
import { prepare, release } from './worktree/prepare-release.ts';

/** The first agent does not wait for code that only the later effects need. */
function later<Kind extends Effect['kind']>(load: () => Promise<EffectHandler<Kind>>): EffectHandler<Kind> {
  return async (context, effect) => (await load())(context, effect);
}

const performers: { [Kind in Effect['kind']]: EffectHandler<Kind> } = {
  'take-card': takeCard,
  prepare,
  'run-step': runStep,
  commit: later(async () => (await import('./commit.ts')).commit),
  'run-gate': later(async () => (await import('./gate/run-gate.ts')).runGateEffect),
  'follow-base': later(async () => (await import('./base/follow.ts')).followBase),
  push: later(async () => (await import('./push.ts')).push),
  'open-pull-request': later(async () => (await import('./pull-request/open.ts')).openPullRequest),
  conclude: later(async () => (await import('./conclude.ts')).conclude),
  post: later(async () => (await import('./posts/post.ts')).post),
  release,
  'update-status': updateStatus,
  comment,
  'finish-card': finishCard,
  'return-card': returnCard,
  'close-card': closeCard,
  remember,
};

const needTrustedGit: Effect['kind'][] = ['prepare', 'run-step', 'commit', 'run-gate', 'follow-base', 'push'];

export const perform: EffectHandler = async (context, effect) => {
  const untrusted = needTrustedGit.includes(effect.kind) && (await checkGitIsTrusted(context, effect));
  if (untrusted) return untrusted;
  return withinBudget(context, effect, async (held) => {
    const result = await (performers[effect.kind] as EffectHandler)(held, effect);
    // `setup` ran again on the way and changed them, which is a question like any other such change.
    const isPlanted = hasTag(result, 'git-changed') && needTrustedGit.includes(effect.kind);
    return (isPlanted ? await askAboutChanges(context) : undefined) ?? result;
  });
};
