import { needsNote } from './escalation.ts';
import { deliveredBranchOf } from './run.ts';
import type { State } from './state.ts';

export interface NextAction {
  /** The command that moves the ticket on. Absent when there is nothing for a person to do. */
  command?: 'resume' | 'implement' | 'verify' | 'create-pr' | 'answer';
  advice: string;
}

const phaseCommands = { implementing: 'implement', verifying: 'verify', 'pr-ready': 'create-pr' } as const;

/**
 * Says what the user should do next with a ticket, in the CLI's words. `isOwned` means that a live process is
 * running it. The editor does not show `advice`: it offers buttons for the commands that apply.
 */
export function nextAction(state: State, isOwned = false): NextAction {
  // `work.card` is a stored key. It is set if the ticket is on the tracker.
  const { phase, hold, work, outcome, pending } = state;
  const resume = `\`tflo resume ${work.id}\``;
  if (phase === 'escalated') {
    const option = state.escalation?.options.find(({ recommended }) => recommended)?.id ?? 'OPTION';
    const note = state.escalation && needsNote(state.escalation, option) ? ' --note "…"' : '';
    const advice = `Answer the question, for example with \`tflo answer ${option}${note} ${work.id}\`.`;
    return { command: 'answer', advice };
  }
  if (hold?.kind === 'person') {
    const handBack = state.byHand === 'take-over' ? ` Or hand it back to the agent with ${resume}.` : '';
    const advice = `Make the change in ${state.worktree ?? 'the worktree'}, then run \`tflo verify ${work.id}\`.${handBack}`;
    return { command: 'verify', advice };
  }
  if (isOwned && hold?.kind === 'waiting')
    return { advice: 'Nothing: tflo goes on by itself when the wait is over.' };
  if (isOwned && !hold) return { advice: 'Nothing: tflo is working on it.' };
  if (phase === 'idle') {
    if (pending.length > 0)
      return { command: 'resume', advice: `Run ${resume} to finish updating the ticket and tidying up.` };
    if (state.fate) return { advice: `Nothing: its pull request was ${state.fate}.` };
    if (outcome?.kind === 'pull-request') return { advice: 'Review the pull request.' };
    if (outcome?.kind === 'branch') return { advice: `Review the branch ${deliveredBranchOf(work)}.` };
    return { advice: work.card ? 'Run `tflo start` for the next ticket.' : 'Nothing: it has ended.' };
  }
  if (hold?.kind === 'stopped') {
    const command = phaseCommands[phase];
    const advice = `Run \`tflo ${command} ${work.id}\` for the next phase, or ${resume} for all the rest.`;
    return { command, advice };
  }
  const fix = hold?.kind === 'paused' ? hold.failure?.fix : undefined;
  if (fix !== undefined)
    return { command: 'resume', advice: fix.includes('tflo resume') ? fix : `${fix} Then run ${resume}.` };
  return { command: 'resume', advice: `Run ${resume} to continue.` };
}
