// The commands that continue a claimed ticket: `resume`, `implement`, `verify`, `create-pr` and `answer`.
import { parseExceptions } from '../../gate/exceptions.ts';
import { loopToResume } from '../../loop/record.ts';
import type { Request } from '../../model/event.ts';
import { failed, failure, type Failure, type Result } from '../../model/failure.ts';
import { notify } from '../../model/host.ts';
import { nextAction } from '../../model/next-action.ts';
import { adaptersFor, type Project } from '../../model/project.ts';
import type { Services } from '../../model/services.ts';
import { isManual } from '../../model/settings.ts';
import type { Phase, State } from '../../model/state.ts';
import { checkNoteLength } from '../../model/text-limits.ts';
import type { RunView } from '../../model/views.ts';
import { chooseToChange } from '../../runtime/choose-ticket.ts';
import type { Owner } from '../../runtime/owner.ts';
import { runSession } from '../../runtime/session.ts';
import { readAnswerFromTracker } from '../../runtime/tracker-answers.ts';
import { lastEntryOf } from '../../store/journal-index.ts';
import { isInside } from '../../support/files.ts';

/** Chooses the event to record for the ticket's current state, or undefined to record nothing. */
type ChooseEvent = (
  state: State,
  services: Services,
) => Result<Request | undefined> | Promise<Request | undefined>;

const noTicket = 'No ticket is active.';

/** Records the chosen event, and runs the ticket. Returns undefined if no ticket is active. */
async function advance(project: Project, id: string | undefined, choose: ChooseEvent) {
  const adapters = adaptersFor(project);
  const entries = await chooseToChange(project, adapters.services, id);
  if (!entries || failed(entries)) return entries;
  const services = await adapters.services();
  if (failed(services)) return services;
  const { state } = lastEntryOf(entries);
  const begin = async (owner: Owner) => {
    const event = await choose(owner.last()?.state ?? state, services);
    return !event || failed(event) ? event : owner.record(event);
  };
  return runSession(project, services, state.work.id, { begin });
}

async function advanceOrRefuse(project: Project, id: string | undefined, choose: ChooseEvent) {
  const result = await advance(project, id, choose);
  return result ?? failure('usage', noTicket, 'Claim one with `tflo triage` or `tflo start`.');
}

function wrongPhase(state: State, command: string, phase: Phase): Failure {
  const phaseText = state.phase === 'idle' ? 'has ended' : `is ${state.phase}`;
  return failure(
    'usage',
    `\`tflo ${command}\` is for a ticket that is ${phase}, and ticket ${state.work.id} ${phaseText}.`,
    nextAction(state).advice,
  );
}

/** Without an id, an interrupted loop is resumed with all its tickets. */
export async function resume(project: Project, id?: string): Promise<Result<RunView>> {
  const isInWorktree = !isInside(project.root, project.startedIn);
  const loop = id === undefined && !isInWorktree ? await loopToResume(project.layout) : undefined;
  if (loop) return (await import('../../loop/loop.ts')).resumeLoop(project, loop.id);
  const result = await advance(project, id, async (state, services) => {
    const { work, byHand, hold, outcome, pending, escalation } = state;
    const answer = await readAnswerFromTracker(services, state);
    if (answer && 'type' in answer) return answer;
    if (answer) notify(project.host, answer.problem);
    const isWithPerson =
      byHand === 'manual' || (byHand === 'take-over' && hold?.kind === 'person' && !escalation);
    const handsBack = isWithPerson && !isManual(project.settings, work.playbook);
    const hasNothingToRun = (outcome !== undefined || hold?.kind === 'person') && pending.length === 0;
    return hasNothingToRun && !(handsBack && !outcome) ? undefined : { type: 'resume', handsBack };
  });
  return result ?? { kind: 'nothing', message: `${noTicket} Run \`tflo start\` to claim one.`, skipped: [] };
}

export function implement(project: Project, id?: string): Promise<Result<RunView>> {
  return advanceOrRefuse(project, id, (state) => {
    if (state.phase === 'escalated') return undefined;
    if (state.phase !== 'implementing') return wrongPhase(state, 'implement', 'implementing');
    const handsBack = !isManual(project.settings, state.work.playbook);
    return { type: 'resume', stopAfter: 'implementing', handsBack };
  });
}

/** Runs the gate. Each item in `except` has the form `RULE[:FILE]=REASON`. */
export async function verify(project: Project, id?: string, except?: string[]): Promise<Result<RunView>> {
  const exceptions = parseExceptions(except);
  if (failed(exceptions)) return exceptions;
  return advanceOrRefuse(project, id, ({ phase, work }) => {
    if (phase === 'escalated' && exceptions.length === 0) return undefined;
    const byHand = isManual(project.settings, work.playbook);
    return { type: 'verify', stopAfter: 'verifying', byHand, exceptions };
  });
}

export function createPr(project: Project, id?: string): Promise<Result<RunView>> {
  return advanceOrRefuse(project, id, (state) => {
    if (state.phase === 'escalated') return undefined;
    return state.phase === 'pr-ready'
      ? { type: 'resume', stopAfter: 'pr-ready' }
      : wrongPhase(state, 'create-pr', 'pr-ready');
  });
}

export async function answer(
  project: Project,
  reply: { id?: string; option: string; note?: string },
): Promise<Result<RunView>> {
  const problem = checkNoteLength('note', reply.note);
  if (problem) return problem;
  const option = reply.option.trim().toLowerCase();
  return advanceOrRefuse(project, reply.id, () => ({ type: 'answer', option, note: reply.note }));
}
