// Runs an agent's program until it has answered one step, or has failed. The program is started again when a message
// has to interrupt it, and when its conversation turns out to be lost.
import type { FailedCommand } from '../../model/escalation.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { AgentRun } from '../../model/ports/agent.ts';
import type { Worktree } from '../../model/ports/worktrees.ts';
import { addUsage, type Usage } from '../../model/usage.ts';
import { withMessages } from '../../triage/comments.ts';
import type { EffectContext } from '../context.ts';
import { buildStepTask } from './agent-task.ts';
import { openConversation } from './conversations.ts';
import { createInterjections } from './interjections.ts';
import { withMoveNotice } from './next-turn.ts';
import { watchRepeats } from './repeats.ts';
import type { Assignment } from './role-hooks.ts';

interface Turns {
  /** The last run, with the usage of all of them. */
  result: AgentRun;
  /** The command that kept failing, if the agent was stopped for that. */
  repeated?: FailedCommand;
  /** The keys of the unread comments and messages that the last run had. */
  commentsSeen: string[];
}

export async function runTurns(
  context: EffectContext,
  assignment: Assignment,
  worktree: Worktree,
  lastReply: string,
): Promise<Result<Turns>> {
  const { services, scope, onActivity } = context;
  const { agent, step } = assignment;
  const { status, repair, wasCutShort = false } = context.state.steps[step.id] ?? {};
  const interjections = createInterjections(context, step, assignment.ticket);
  // The state is from before this effect started, so `running` means that an earlier run was interrupted.
  let wasInterrupted = status === 'running' || wasCutShort;
  let usage: Usage = {};
  for (;;) {
    const state = { ...context.state, messages: context.latestState().messages };
    const ticket = interjections.ticket();
    const isUnfinished = wasInterrupted || repair !== undefined;
    const conversation = await openConversation(context, step, { isUnfinished, cwd: worktree.dir });
    const turn = { conversation, lastReply, wasInterrupted };
    const built = await buildStepTask({ ...context, state }, { ...assignment, ticket }, worktree, turn);
    if (failed(built)) return built;

    const stuck = new AbortController();
    const watch = interjections.watch(withMessages(ticket, state));
    const earlierUsage = usage;
    let commentsSeen: string[] = [];
    // From here on the step has a cost, even if the agent never gets to report it.
    context.onUsage?.(usage);
    const run = await agent
      .run({
        ...built.task,
        prompt: withMoveNotice(built.task),
        ...watchRepeats(services.settings.limits.repeats, (ran) => stuck.abort(ran)),
        scope: { ...scope, signal: AbortSignal.any([scope.signal, stuck.signal, watch.signal]) },
        onUsage: (soFar) => context.onUsage?.(addUsage(earlierUsage, soFar)),
        onConversation: (id) => conversation?.begin(id),
        onListening: watch.onListening,
      })
      .finally(async () => void (commentsSeen = await watch.stop()));
    usage = addUsage(usage, run.usage);
    context.onUsage?.(usage);
    // An agent that did not answer may have been stopped before it had saved the prompt.
    await conversation?.endTurn(run.usage, 'answer' in run ? [...built.told, ...commentsSeen] : undefined);

    const repeated = stuck.signal.aborted ? (stuck.signal.reason as FailedCommand) : undefined;
    const turns = { result: { ...run, usage }, repeated, commentsSeen };
    if ('answer' in run || repeated || scope.signal.aborted) return turns;
    if (!watch.signal.aborted) {
      // A damaged conversation could be why the agent crashed, so its second try starts cold.
      if (run.isConversationLost || run.failure.kind === 'crashed') await conversation?.forget();
      if (!run.isConversationLost || conversation?.id === undefined) return turns;
      onActivity('The conversation cannot go on, so the step starts afresh from its files');
    }
    wasInterrupted ||= watch.signal.aborted || Boolean(run.usage.tokens);
  }
}
