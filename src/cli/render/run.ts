// Builds the reply of a command that worked on a ticket: its closing text, its JSON and its exit code.
import path from 'node:path';
import { failed, failure, type Result } from '../../model/failure.ts';
import { excusableRules } from '../../model/proof.ts';
import { isDelivered } from '../../model/run.ts';
import type { ClaimPreview, RankingView, RunView, TicketView } from '../../model/views.ts';
import { indent, plain } from '../../support/text.ts';
import { exitCodes, type ExitCode, type Reply } from '../reply.ts';
import { bold, lines, red } from '../style.ts';
import { columns } from '../table.ts';
import type { Terminal } from '../terminal.ts';
import { loopReply } from './loop.ts';
import { displayUrl, documentText, escalationText, heading, outcomeText } from './ticket.ts';

export function skippedText(skipped: RankingView['skipped']): string | undefined {
  const rows = skipped.map(({ id, title, reason }) => [id, `${title}: ${reason}`]);
  return rows.length > 0 ? lines('', 'Skipped:', indent(columns(rows))) : undefined;
}

export function previewText(preview: ClaimPreview): string {
  const facts = [
    ['Ticket', { text: displayUrl(preview.url), url: preview.url }],
    ['Type', preview.type],
    ['Branch', `${preview.branch}, from ${preview.base}`],
  ];
  return lines(heading(preview), indent(columns(facts)));
}

/** The reply when nobody confirmed. A user who says no exits 0, but a script that forgot `--yes` gets a usage error. */
export function declinedReply({ isInteractive }: Terminal, preview: object): Reply {
  const json = { confirmed: false, preview };
  if (isInteractive) return { exitCode: exitCodes.done, json, text: 'Nothing was changed.' };
  const problem = failure(
    'usage',
    'There is no terminal to ask on, so nothing was changed.',
    'Add --yes to go ahead.',
  );
  return { exitCode: exitCodes.usage, json, text: '', problems: [problem] };
}

export function runReply(terminal: Terminal, run: Result<RunView>): Result<Reply> {
  if (failed(run)) return run;
  if (run.kind === 'loop') return loopReply(run.loop);
  if (run.kind === 'declined') return declinedReply(terminal, run.preview);
  if (run.kind === 'nothing') {
    const { message, skipped } = run;
    return {
      exitCode: exitCodes.done,
      json: { ticket: null, message, skipped },
      text: lines(plain(message), skippedText(skipped)),
    };
  }
  const { ticket, gateFailed } = run;
  const { escalation, problem, outcome } = ticket;
  const text = lines(
    '',
    heading(ticket),
    documentText(ticket),
    escalationText(ticket),
    outcomeText(ticket),
    gateFailed &&
      !escalation &&
      !outcome &&
      red(`The change is not proven. The details are in ${ticket.folder}.`),
    gateFailed &&
      ticket.condition === 'by-hand' &&
      exceptionHint(ticket.gateRuns.at(-1)?.findings.map((line) => line.replace(/:.*/, '')) ?? []),
    problem && red(problem.cause),
    problem?.kind === 'budget' && artifactsText(ticket),
    problem && outcome && plain(problem.fix),
    ticket.nextCommand && `${escalation ? '\n' : ''}${bold('Next:')} ${plain(ticket.next)}`,
  );
  return { exitCode: exitCodeOf(ticket, gateFailed), json: { ticket }, text };
}

/** Suggests `--except` if every rule that failed allows exceptions. */
export function exceptionHint(failedRules: readonly string[]): string | undefined {
  const [first] = failedRules;
  const isExcusable = failedRules.every((rule) => excusableRules.some((name) => name === rule));
  return first && isExcusable ? `If that is meant, say why: --except "${first}[:FILE]=REASON".` : undefined;
}

function artifactsText({ steps, folder }: TicketView): string | undefined {
  const names = new Set(steps.flatMap(({ artifact }) => (artifact === null ? [] : path.basename(artifact))));
  return names.size > 0 ? `So far, in ${folder}: ${[...names].join(', ')}.` : undefined;
}

function exitCodeOf({ kind, condition, outcome, problem }: TicketView, gateFailed: boolean): ExitCode {
  if (condition === 'escalated') return exitCodes.escalated;
  if (condition === 'paused') return exitCodes.paused;
  // A ticket that is given back gets a comment on the tracker. A flow or a skill can only report it by the exit code.
  if (outcome?.kind === 'given-back' && kind !== 'ticket') return exitCodes.failed;
  if (outcome?.kind === 'aborted' && outcome.wasOvertaken) return exitCodes.failed;
  // An open pull request counts as success, even if the tracker could not be updated yet.
  if (outcome && !isDelivered(outcome) && problem) return exitCodes.failed;
  return gateFailed && condition !== 'ended' ? exitCodes.failed : exitCodes.done;
}
