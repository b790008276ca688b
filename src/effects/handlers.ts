// The table of effect handlers, and `perform`, through which src/runtime runs every effect. To add an effect,
// add its kind to src/model/effect.ts, request it in src/workflow/machine.ts, and add its handler here.
import type { Effect } from '../model/effect.ts';
import { failed, hasTag } from '../model/failure.ts';
import { withinBudget } from './budget/within-budget.ts';
import type { EffectHandler } from './context.ts';
import { askingAboutDenials } from './denials.ts';
import { blockOnGitConfigChanges, checkGitConfig } from './git-config-guard.ts';
import { remember } from './memory.ts';
import { runStep } from './steps/run-step.ts';
import * as ticket from './ticket/update-ticket.ts';
import { saveWork } from './worktree/hand-edits.ts';
import { prepare, release } from './worktree/lifecycle.ts';

/** Loads a handler on first use, so that the first agent does not wait for the later effects' code. */
function lazy<Kind extends Effect['kind']>(load: () => Promise<EffectHandler<Kind>>): EffectHandler<Kind> {
  return async (context, effect) => (await load())(context, effect);
}

const handlers: { [Kind in Effect['kind']]: EffectHandler<Kind> } = {
  'take-card': ticket.takeTicket,
  prepare,
  'run-step': runStep,
  'save-work': saveWork,
  commit: lazy(async () => (await import('./commit/commit.ts')).commit),
  'run-gate': lazy(async () => (await import('./gate/run-gate.ts')).runGate),
  'follow-base': lazy(async () => (await import('./base/follow-base.ts')).followBase),
  push: lazy(async () => (await import('./pull-request/push.ts')).push),
  'open-pull-request': lazy(
    async () => (await import('./pull-request/open-pull-request.ts')).openPullRequest,
  ),
  conclude: lazy(async () => (await import('./conclude.ts')).conclude),
  post: lazy(async () => (await import('./ticket/post.ts')).post),
  release,
  'update-status': ticket.updateStatus,
  comment: ticket.comment,
  'finish-card': ticket.finishTicket,
  'return-card': ticket.returnTicket,
  'close-card': ticket.closeTicket,
  remember,
};

/** These can run an agent, a hook or a filter, so they need the sandbox, and git's config as it was approved. */
const effectsThatRunGitHooks: Effect['kind'][] = [
  'prepare',
  'run-step',
  'save-work',
  'commit',
  'run-gate',
  'follow-base',
  'push',
];

export const perform: EffectHandler = async (context, effect) => {
  if (!effectsThatRunGitHooks.includes(effect.kind)) return performWithinBudget(context, effect);
  const sandbox = await context.services.processes.checkSandbox();
  if (failed(sandbox)) return sandbox;
  return (
    (await checkGitConfig(context, effect)) ??
    askingAboutDenials(context, (asking) => performWithinBudget(asking, effect))
  );
};

const performWithinBudget: EffectHandler = (context, effect) => {
  return withinBudget(context, effect, async (metered) => {
    const result = await (handlers[effect.kind] as EffectHandler)(metered, effect);
    // If `setup` ran again during the effect and changed git's hooks or config, a person must approve that.
    const didSetupChangeGit = hasTag(result, 'git-changed') && effectsThatRunGitHooks.includes(effect.kind);
    return (didSetupChangeGit ? await blockOnGitConfigChanges(context.services) : undefined) ?? result;
  });
};
