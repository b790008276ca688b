// The handlers of the commands that report and change no ticket: `dry-run`, `status`, `log`, `diff` and `prove`.
import { commands, type Input } from '../../api/commands.ts';
import { proofText } from '../../api/views/proof-text.ts';
import { failed } from '../../model/failure.ts';
import { blockingFindings, findingsOf } from '../../model/proof.ts';
import type { RankedView, TransitionView } from '../../model/views.ts';
import { plain } from '../../support/text.ts';
import { exceptionHint, skippedText } from '../render/run.ts';
import { heading, ticketDetails, transitionLine } from '../render/ticket.ts';
import { exitCodes, type HandlerResult, type ProjectContext } from '../reply.ts';
import { green, lines, red } from '../style.ts';
import { table, type Cell } from '../table.ts';

function rankingRow({ id, url, type, score, parts, title }: RankedView): Cell[] {
  const scoringParts = Object.entries(parts).filter(([, points]) => points !== 0);
  return [
    { text: id, url },
    type,
    { text: String(score), isNumber: true },
    scoringParts.map(([name, points]) => `${name} ${points}`).join(' + '),
    title,
  ];
}

export async function dryRun({ project }: ProjectContext): HandlerResult {
  const ranking = await commands['dry-run'].run(project, {});
  if (failed(ranking)) return ranking;
  const [first] = ranking.ranked;
  const text = lines(
    first
      ? table(['ID', 'Type', 'Score', 'Made of', 'Title'], ranking.ranked.map(rankingRow))
      : 'No ticket is waiting.',
    ranking.hint,
    skippedText(ranking.skipped),
    first && `\n\`tflo start\` would take ticket ${first.id}.`,
  );
  return { exitCode: exitCodes.done, json: ranking, text };
}

export async function status({ project }: ProjectContext, input: Input<'status'>): HandlerResult {
  const statusView = await commands.status.run(project, input);
  if (failed(statusView)) return statusView;
  const { tickets, loops, problems } = statusView;
  const loopLines = loops.map(
    ({ isRunning, taken, count, stopped }) =>
      `A loop has taken ${taken} of ${count} tickets. ${isRunning ? 'It is running; `tflo pause` stops it.' : plain(stopped ?? 'It was interrupted; `tflo resume` continues it.')}`,
  );
  const idleText =
    problems.length > 0
      ? ''
      : 'tflo is idle. `tflo dry-run` shows what is waiting, and `tflo start` takes the top ticket.';
  return {
    exitCode: problems.length > 0 ? exitCodes.failed : exitCodes.done,
    json: statusView,
    text: [...tickets.map(ticketDetails), ...loopLines].join('\n\n') || idleText,
    problems,
  };
}

export async function log(
  { project, terminal, host }: ProjectContext,
  { id, follow }: Input<'log'>,
): HandlerResult {
  const journal = await commands.log.run(project, { id });
  if (failed(journal)) return journal;
  const { ticket } = journal;
  if (!ticket)
    return {
      exitCode: exitCodes.done,
      json: { id: null, transitions: [] },
      text: 'tflo has not worked on a ticket here yet.',
    };

  const textOf = (shown: readonly TransitionView[]) => lines(...shown.map((each) => transitionLine(each)));
  let transitions: readonly TransitionView[] = journal.transitions;
  const text = lines(heading(ticket), textOf(transitions));
  if (follow) {
    terminal.say(text);
    const { followToEnd } = await import('../../api/use-cases/follow.ts');
    for await (const latest of followToEnd(project, ticket.id, host.signal)) {
      if (failed(latest)) return latest;
      terminal.say(textOf(latest.slice(transitions.length)));
      transitions = latest;
    }
  }
  return { exitCode: exitCodes.done, json: { id: ticket.id, transitions }, text: follow ? '' : text };
}

export async function diff({ project, terminal }: ProjectContext, input: Input<'diff'>): HandlerResult {
  const change = await commands.diff.run(project, input);
  if (failed(change)) return change;
  const { id, patch } = change;
  if (patch === '') terminal.warn(`Ticket ${id} has changed nothing.`);
  // A program that reads the patch gets it exactly, but an agent's text must not control a terminal.
  const text = terminal.isOutputShown
    ? plain(patch).replace(/^[+-].*/gm, (line) => (line.startsWith('+') ? green : red)(line))
    : patch;
  return { exitCode: exitCodes.done, json: change, text };
}

export async function prove({ project }: ProjectContext, input: Input<'prove'>): HandlerResult {
  const proof = await commands.prove.run(project, input);
  if (failed(proof)) return proof;
  return {
    exitCode: proof.pass ? exitCodes.done : exitCodes.failed,
    json: { ...proof, findings: findingsOf(proof) },
    text: lines(
      proofText(proof),
      '',
      `${proof.pass ? green('Proven.') : red('Not proven.')} The proof and the logs are in ${proof.folder}.`,
      exceptionHint(blockingFindings(proof).map(({ rule }) => rule)),
    ),
  };
}
