// `tflo take-over` stops a ticket's agent, and leaves the worktree and the conversation to a person.
import { findLatestConversation } from '../../effects/steps/conversations.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import type { TerminalLaunch } from '../../model/ports/agent.ts';
import { adaptersFor, type Project } from '../../model/project.ts';
import type { RunView, TicketView } from '../../model/views.ts';
import { chooseToChange } from '../../runtime/choose-ticket.ts';
import { readTicketJournal } from '../../runtime/journals.ts';
import { lastEntryOf } from '../../store/journal-index.ts';
import { mayTakeOver } from '../../workflow/reducers/take-over.ts';
import { explainRefusal } from '../../workflow/refusal.ts';
import { interrupt } from './interrupt.ts';

export async function takeOver(project: Project, id?: string): Promise<Result<RunView>> {
  const entries = await chooseToChange(project, adaptersFor(project).services, id);
  if (!entries)
    return failure('usage', 'No ticket is active.', 'Claim one with `tflo triage`, and then take it over.');
  if (failed(entries)) return entries;
  const { state } = lastEntryOf(entries);
  if (!mayTakeOver(state)) return explainRefusal(state, { type: 'take-over' });
  const run = await interrupt(project, entries, { type: 'take-over' });
  if (failed(run) || run.kind !== 'ticket') return run;
  const { ticket } = run;
  return ticket.outcome
    ? failure('usage', `Ticket ${ticket.id} ended before it could be taken over.`, ticket.next)
    : { ...run, gateFailed: false };
}

/** How to open the conversation of a ticket that a person has taken over. */
export async function conversationLaunch(
  project: Project,
  { id, worktree }: TicketView,
): Promise<Result<TerminalLaunch & { cwd: string }>> {
  const entries = await readTicketJournal(project, id);
  if (failed(entries)) return entries;
  const found = await findLatestConversation(
    project.layout,
    project.settings,
    lastEntryOf(entries).state.work,
  );
  const fix = `The worktree is yours anyway. \`tflo handoff ${id}\` writes a prompt with which any agent can go on there.`;
  if (!found || worktree === null)
    return failure('missing', `Ticket ${id} has no conversation on this machine.`, fix);
  const agent = await adaptersFor(project).agent(found.role);
  const launch = await agent?.openInTerminal?.(found.conversation, worktree);
  if (!launch) return failure('missing', "tflo does not know how to open this agent's own interface.", fix);
  return failed(launch) ? launch : { ...launch, cwd: worktree };
}
