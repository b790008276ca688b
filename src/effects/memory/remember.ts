// Saves what later tickets can learn from this one: the retro (a review of the finished run) or an
// escalation.
import path from 'node:path';
import { writeDown } from '../../memory/notebook.ts';
import { outcomeWords, renderRetro } from '../../memory/retro.ts';
import { failed, type Result } from '../../model/failure.ts';
import { architect } from '../../playbooks/roles/architect.ts';
import { renderEscalation } from '../../store/readable/escalation-file.ts';
import { inline } from '../../support/markdown.ts';
import type { EffectContext, EffectHandler } from '../context.ts';
import { allAssumptions, allLearnings, answerOf, changeBase } from '../stored-artifacts.ts';
import { storedTicket } from '../ticket/read.ts';

export const remember: EffectHandler<'remember'> = async (context, { about }) => {
  const { services, state, scope, effectId } = context;
  const text =
    about === 'retro'
      ? await writeRetro(context)
      : state.escalation && renderEscalation(state, state.escalation);
  if (failed(text)) return text;
  const bank = await services.memoryBank();
  if (!bank || text === undefined) return { type: 'remembered', about };
  // The claim's id is unique even in a bank that projects share. A repeat after a crash replaces the same
  // memory.
  const id = `tflo-${state.work.marker}-${effectId}`;
  const problem = await bank.retain(
    { id, text, context: about === 'retro' ? 'session-summary' : 'debugging' },
    scope,
  );
  if (problem?.kind === 'cancelled') return { type: 'remembered', about };
  return { type: 'remembered', about, warning: problem && `${problem.cause} ${problem.fix}` };
};

async function writeRetro(context: EffectContext): Promise<Result<string>> {
  const { services, state, artifacts } = context;
  const { work, commit } = state;
  const [entries, ticket, assumptions, learnings, plan, files] = await Promise.all([
    services.roundOf(work),
    storedTicket(context),
    allAssumptions(state, artifacts),
    allLearnings(artifacts),
    answerOf(architect, state, artifacts),
    commit === undefined
      ? []
      : services.repository.changedFiles(await changeBase(state, artifacts, services.repository), commit),
  ]);
  const planned = plan?.steps.flatMap((step) =>
    step.files.map((file) => path.posix.join(services.repository.prefix, file)),
  );
  const retro = renderRetro({
    ...{ state, entries, ticket, assumptions, learnings },
    plannedFiles: planned && [...new Set(planned)],
    changedFiles: failed(files) ? [] : files.map((file) => file.path),
  });
  await artifacts.write(work.rework ? `retro-rework-${work.rework.count}.md` : 'retro.md', retro);
  const line = `${inline(work.title, 100)} (${outcomeWords(state.outcome)})`;
  const problem = await writeDown(services.layout, { id: work.id, line, learnings });
  return failed(problem) ? problem : retro;
}
