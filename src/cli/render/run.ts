// The closing words, and the exit code, of a command that worked on a ticket.
import path from 'node:path';
import { failed, failure, type Result } from '../../model/failure.ts';
import type { ClaimPreview, RankingView, RunView, TicketView } from '../../model/views.ts';
import { isDelivered } from '../../model/work.ts';
import { indent, plain } from '../../support/text.ts';
import { exitCodes, type ExitCode, type Reply } from '../reply.ts';
import { bold, lines, red } from '../style.ts';
import { columns } from '../table.ts';
import type { Terminal } from '../terminal.ts';
import { exceptionHint } from './exception-hint.ts';
import { loopReply } from './loop.ts';
import { documentText, escalationText, heading, outcomeText, place } from './ticket.ts';

export function skippedText(skipped: RankingView['skipped']): string | undefined {
  const rows = skipped.map(({ id, title, reason }) => [id, `${title}: ${reason}`]);
  return rows.length > 0 ? lines('', 'Skipped:', indent(columns(rows))) : undefined;
}

export function previewText(preview: ClaimPreview): string {
  const facts = [
    ['Card', { text: place(preview.url), url: preview.url }],
    ['Type', preview.type],
    ['Branch', `${preview.branch}, from ${preview.base}`],
  ];
  return lines(heading(preview), indent(columns(facts)));
}

/** A person who was asked and said no has made no mistake. A script that could not be asked has. */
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

function artifactsText({ steps, folder }: TicketView): string | undefined {
  const names = new Set(steps.flatMap(({ artifact }) => (artifact === null ? [] : path.basename(artifact))));
  return names.size > 0 ? `So far, in ${folder}: ${[...names].join(', ')}.` : undefined;
}

function exitCodeOf({ kind, condition, outcome, problem }: TicketView, gateFailed: boolean): ExitCode {
  if (condition === 'escalated') return exitCodes.escalated;
  if (condition === 'paused') return exitCodes.paused;
  // A card that is given back carries its question. A request has only this command to say that it failed.
  if (outcome?.kind === 'given-back' && kind !== 'ticket') return exitCodes.failed;
  if (outcome?.kind === 'aborted' && outcome.wasOvertaken) return exitCodes.failed;
  // An open pull request is the job done, even if the card does not say so yet.
  if (outcome && !isDelivered(outcome) && problem) return exitCodes.failed;
  return gateFailed && condition !== 'ended' ? exitCodes.failed : exitCodes.done;
}
