// Memory across tickets. Before a run, this looks up what earlier tickets learned. After it, this saves the
// retro (a review of the finished run) or the escalation for later tickets.
import path from 'node:path';
import { readNotebook, saveToNotebook } from '../memory/notebook.ts';
import { describeOutcome, renderRetro } from '../memory/retro.ts';
import { failed, type Result } from '../model/failure.ts';
import type { State } from '../model/state.ts';
import type { RunStep } from '../model/steps.ts';
import { maxMemoryLength } from '../model/text-limits.ts';
import type { Ticket } from '../model/ticket.ts';
import { architect } from '../playbooks/roles/architect.ts';
import { renderEscalation } from '../store/readable/escalation-file.ts';
import { bullets, inline } from '../support/markdown.ts';
import { clip, oneLine } from '../support/text.ts';
import type { EffectContext, EffectHandler } from './context.ts';
import {
  allAssumptions,
  allLearnings,
  readRoleAnswer,
  findChangeBase,
  type StepInput,
} from './stored-artifacts.ts';
import { readStoredTicket } from './ticket/read.ts';

const recalledFile = 'recalled.md';

const searchTextOf = ({ title, description, criteria }: Ticket) =>
  [title, description, ...criteria.map(({ text }) => text)].join('\n');

/** Queries the optional external memory service once, and stores the result. A failure is only a warning. */
export async function recallFromMemoryBank(context: EffectContext): Promise<void> {
  const { services, artifacts, scope, notify } = context;
  const bank = await services.memoryBank();
  const ticket = bank && context.state.work.kind !== 'dispatch' ? await readStoredTicket(context) : undefined;
  const memories = ticket && (await bank?.recall(searchTextOf(ticket), scope));
  if (failed(memories))
    return memories.kind === 'cancelled' ? undefined : notify(`${memories.cause} ${memories.fix}`);
  const lines = (memories ?? []).map((text) => oneLine(text, 600));
  if (lines.length > 0) await artifacts.write(recalledFile, clip(bullets(lines), maxMemoryLength));
}

/**
 * The notes for a step's prompt. There are none for a review, which must be unbiased, for a comment, which
 * may be public, or for a skill, which is unrelated to earlier tickets.
 */
export async function memoryFor(context: EffectContext, step: RunStep, ticket: Ticket): Promise<StepInput[]> {
  const { services, state, artifacts } = context;
  if (step.judges || step.posts || state.work.kind === 'skill') return [];
  const recalled = await artifacts.read(recalledFile);
  return [
    ...(await readNotebook(services.layout, searchTextOf(ticket))),
    ...(recalled ? [{ name: recalledFile, text: recalled }] : []),
  ];
}

export const remember: EffectHandler<'remember'> = async (context, { about }) => {
  const { services, state, scope, effectId } = context;
  const text =
    about === 'retro'
      ? await writeRetro(context)
      : state.escalation && renderEscalation(state, state.escalation);
  if (failed(text)) return text;
  const bank = await services.memoryBank();
  if (!bank || text === undefined) return { type: 'remembered', about };
  // The claim's id is unique even in a shared bank. A repeat after a crash replaces the same memory.
  const id = `tflo-${state.work.marker}-${effectId}`;
  const topic = about === 'retro' ? 'session-summary' : 'debugging';
  const problem = await bank.retain({ id, text, context: topic }, scope);
  if (problem?.kind === 'cancelled') return { type: 'remembered', about };
  return { type: 'remembered', about, warning: problem && `${problem.cause} ${problem.fix}` };
};

async function writeRetro(context: EffectContext): Promise<Result<string>> {
  const { services, state, artifacts } = context;
  const { work, commit } = state;
  const [entries, ticket, assumptions, learnings, plan, files] = await Promise.all([
    services.entriesOfRun(work),
    readStoredTicket(context),
    allAssumptions(state, artifacts),
    allLearnings(artifacts),
    readRoleAnswer(architect, state, artifacts),
    commit === undefined
      ? []
      : services.repository.changedFiles(await findChangeBase(state, artifacts, services.repository), commit),
  ]);
  const planned = plan?.steps.flatMap((step) =>
    step.files.map((file) => path.posix.join(services.repository.prefix, file)),
  );
  const retro = renderRetro({
    ...{ state, entries, ticket, assumptions, learnings },
    plannedFiles: planned && [...new Set(planned)],
    changedFiles: failed(files) ? [] : files.map((file) => file.path),
  });
  await artifacts.write(retroFileOf(state), retro);
  const headline = `${inline(work.title, 100)} (${describeOutcome(state.outcome)})`;
  const problem = await saveToNotebook(services.layout, { id: work.id, line: headline, learnings });
  return failed(problem) ? problem : retro;
}

function retroFileOf({ work: { rework }, round }: State): string {
  if (!rework) return 'retro.md';
  return rework.isUncounted ? `retro-follow-up-${round}.md` : `retro-rework-${rework.count}.md`;
}
