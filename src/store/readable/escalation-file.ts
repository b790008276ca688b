// escalation.md shows a ticket's open question, its options and the evidence to the person who answers it.
import type { Entry } from '../../model/entry.ts';
import { describeExit, type Escalation } from '../../model/escalation.ts';
import type { Layout } from '../../model/layout.ts';
import type { State } from '../../model/state.ts';
import { blocks, bullets, code, fenced, inline, section } from '../../support/markdown.ts';
import { shortId } from '../../support/text.ts';
import { artifactsIn } from '../artifacts.ts';

export async function refreshEscalation(layout: Layout, { state }: Entry): Promise<void> {
  const text = state.escalation && renderEscalation(state, state.escalation);
  if (text) await artifactsIn(layout.ticket(state.work.id)).write('escalation.md', text);
}

export function renderEscalation(
  { work, gateRuns }: State,
  { question, why, confidence, options, ran: failed, artifacts = [] }: Escalation,
): string {
  const history = gateRuns
    .filter(({ pass: passed }) => !passed)
    .map(({ run: gateRunNumber, attempt, commit, findings }) =>
      blocks(
        `### Attempt ${attempt}, commit ${code(shortId(commit))}`,
        bullets(findings.map((finding) => inline(finding))),
        `The full output is in ${code(`gate/${gateRunNumber}/`)}.`,
      ),
    );
  const choices = options.map(
    ({ id, label, recommended }) => `${code(id)}: ${label}${recommended ? ' **(recommended)**' : ''}`,
  );
  return blocks(
    `# Ticket ${work.id} needs an answer`,
    inline(work.title),
    section('Question', inline(question)),
    section('Why a person is needed', inline(why, 2000)),
    section(
      'What failed',
      failed &&
        blocks(
          `${code(failed.command)} ${describeExit(failed)}.`,
          failed.output.trim() && fenced(failed.output),
        ),
    ),
    section('Artifacts so far', bullets(artifacts.map((name) => `[${name}](${name})`))),
    section('Options', bullets(choices)),
    `Confidence in the recommendation: ${confidence}. Answer with ${code(`tflo answer OPTION --note "…" ${work.id}`)}.`,
    section('Failure history', blocks(...history)),
  );
}
