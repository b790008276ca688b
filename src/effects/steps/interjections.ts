// While an agent works, watches for messages from `tflo tell` and for new comments on the ticket, and gets them to it.
import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentTask } from '../../model/ports/agent.ts';
import type { RunStep } from '../../model/steps.ts';
import type { Ticket } from '../../model/ticket.ts';
import { renderInterjection } from '../../playbooks/prompt.ts';
import { isOnlyPraise } from '../../support/praise.ts';
import { plural } from '../../support/text.ts';
import { commentKey, unreadComments, withMessages } from '../../triage/comments.ts';
import type { EffectContext } from '../context.ts';
import { isTicket, readTicket } from '../ticket/read.ts';

const messagePollMs = 200;
const trackerPollMs = 10_000;

/** A bot that comments on everything must not keep a step from ending. Later comments wait for the next step. */
const maxCommentDeliveries = 3;

export interface InterjectionWatch extends Required<Pick<AgentTask, 'onListening'>> {
  /** Aborts if the agent cannot take a message while it works. Its run must then be stopped, and started again. */
  signal: AbortSignal;
  /** Returns the keys of the comments and messages that the agent has had, in its prompt or since. */
  stop(): Promise<string[]>;
}

/** One watcher serves all the runs of a step. Each run takes `ticket()` for its prompt, and then calls `watch`. */
export function createInterjections(context: EffectContext, step: RunStep, firstRead: Ticket) {
  const { state, scope, latestState, onActivity } = context;
  const isMending = step.id === state.work.playbook.retryFrom && state.work.kind !== 'skill';
  let ticket = firstRead;
  let deliveriesLeft = state.work.card ? maxCommentDeliveries : 0;

  /** If the ticket has been changed or cannot be read, the next step reports that. */
  async function readComments(signal: AbortSignal): Promise<void> {
    const read = await readTicket({ ...context, onActivity: () => undefined }).catch(() => undefined);
    if (!read || !isTicket(read) || signal.aborted) return;
    const fresh = unreadComments(read, ticket.comments.map(commentKey));
    if (fresh.every(({ text }) => isOnlyPraise(text))) return;
    ticket = { ...ticket, comments: read.comments };
    deliveriesLeft--;
  }

  function watch(inPrompt: Ticket): InterjectionWatch {
    const seen = unreadComments(inPrompt, state.commentsRead).map(commentKey);
    const [interruption, end] = [new AbortController(), new AbortController()];
    const signal = AbortSignal.any([scope.signal, interruption.signal, end.signal]);
    let send: ((text: string) => boolean) | undefined;

    function deliver(): void {
      const comments = unreadComments(withMessages(ticket, latestState()), [
        ...(state.commentsRead ?? []),
        ...seen,
      ]);
      if (comments.length === 0) return;
      onActivity(`Passing on ${plural(comments.length, 'message')}`);
      if (send?.(renderInterjection(comments, { isMending }))) seen.push(...comments.map(commentKey));
      else interruption.abort();
    }

    async function every(intervalMs: number, work: () => unknown): Promise<void> {
      while (await sleep(intervalMs, true, { signal }).catch(() => false)) await work();
    }

    // The reviewer gets none, because a message sends the change back to its developer first.
    const isWatched = !step.judges && !step.posts;
    const watching = isWatched && [
      every(messagePollMs, deliver),
      every(trackerPollMs, () => deliveriesLeft > 0 && readComments(signal)),
    ];
    return {
      signal: interruption.signal,
      onListening: (sendToAgent) => void (send = sendToAgent),
      async stop() {
        end.abort();
        await Promise.all(watching || []);
        return seen;
      },
    };
  }

  return { ticket: () => ticket, watch };
}
