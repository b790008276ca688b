// Builds the reply of a command that worked on a ticket or ran a loop: its closing text, its JSON and its exit code.
import path from 'node:path';
import { costInLoop, waitingFor } from '../../api/views/loop.ts';
import { costText } from '../../model/budget.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import { isResumable } from '../../model/loop.ts';
import { excusableRules } from '../../model/proof.ts';
import { isDelivered } from '../../model/run.ts';
import type { ClaimPreview, LoopView, RankingView, RunView, TicketView } from '../../model/views.ts';
import { indent, oneLine, plain } from '../../support/text.ts';
import { duration } from '../../support/time.ts';
import { exitCodes, type ExitCode, type Reply } from '../reply.ts';
import { bold, green, lines, red, yellow } from '../style.ts';
import { columns, table } from '../table.ts';
import type { Terminal } from '../terminal.ts';
import { displayUrl, documentText, escalationText, heading, linkText, outcomeText } from './ticket.ts';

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
  return { exitCode: ticketExitCode(ticket, gateFailed), json: { ticket }, text };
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

function ticketExitCode({ kind, condition, outcome, problem }: TicketView, gateFailed: boolean): ExitCode {
  if (condition === 'escalated') return exitCodes.escalated;
  if (condition === 'paused') return exitCodes.paused;
  // A ticket that is given back as too vague gets a comment. A flow or a skill has only its exit code to say so.
  if (outcome?.kind === 'given-back' && kind !== 'ticket') return exitCodes.failed;
  if (outcome?.kind === 'aborted' && outcome.wasOvertaken) return exitCodes.failed;
  // An open pull request counts as success, even if the tracker could not be updated yet.
  if (outcome && !isDelivered(outcome) && problem) return exitCodes.failed;
  return gateFailed && condition !== 'ended' ? exitCodes.failed : exitCodes.done;
}

export function loopReply(loop: LoopView): Reply {
  const { stopped, tickets, spent, unreported } = loop;
  const rows = tickets.map((ticket) => [
    { text: ticket.id, url: ticket.url },
    { text: ticket.result, style: ticket.outcome?.kind === 'pull-request' ? green : yellow },
    { text: String(ticket.attempts), isNumber: true },
    { text: duration(ticket.spent.ms), isNumber: true },
    costInLoop(ticket),
    oneLine(ticket.title, 60),
  ]);
  const pullLines = tickets.flatMap(({ id, outcome }) =>
    outcome?.kind === 'pull-request' ? `  ${id}: ${linkText(outcome.url)}` : [],
  );
  const waitingLines = tickets.flatMap((ticket) => {
    const neededAction = waitingFor(ticket);
    return neededAction ? `  ${ticket.id}: ${oneLine(neededAction, 1000)}` : [];
  });
  const text = lines(
    '',
    `${bold('The loop has stopped.')} ${plain(stopped?.message ?? '')}`,
    rows.length > 0 && `\n${indent(table(['ID', 'Outcome', 'Attempts', 'Time', 'Cost', 'Title'], rows))}`,
    pullLines.length > 0 && lines('', bold('Pull requests'), ...pullLines),
    waitingLines.length > 0 && lines('', yellow('Waiting for you'), ...waitingLines),
    `\nIn all: ${duration(spent.ms)} at work. Cost: ${costText(spent, unreported)}.`,
    `The run log is ${loop.log}`,
  );
  return { exitCode: loopExitCode(loop), json: { loop }, text };
}

function loopExitCode({ stopped, tickets }: LoopView): ExitCode {
  const anyTicketIs = (condition: string) => tickets.some((ticket) => ticket.condition === condition);
  if (isResumable(stopped)) return exitCodes.paused;
  if (stopped?.kind === 'failure') return exitCodes.failed;
  if (anyTicketIs('escalated') || stopped?.kind === 'escalation') return exitCodes.escalated;
  if (anyTicketIs('interrupted')) return exitCodes.failed;
  return anyTicketIs('paused') ? exitCodes.paused : exitCodes.done;
}
