// Builds the reply of a loop that has stopped: a table of its tickets, and the exit code.
import { costInLoop, waitingFor } from '../../api/views/loop.ts';
import { costText } from '../../model/budget.ts';
import { isResumable } from '../../model/loop.ts';
import type { LoopView } from '../../model/views.ts';
import { indent, oneLine, plain } from '../../support/text.ts';
import { duration } from '../../support/time.ts';
import { exitCodes, type ExitCode, type Reply } from '../reply.ts';
import { bold, green, lines, yellow } from '../style.ts';
import { table } from '../table.ts';
import { linkText } from './ticket.ts';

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
  const opened = tickets.flatMap(({ id, outcome }) =>
    outcome?.kind === 'pull-request' ? `  ${id}: ${linkText(outcome.url)}` : [],
  );
  const waiting = tickets.flatMap((ticket) => {
    const what = waitingFor(ticket);
    return what ? `  ${ticket.id}: ${oneLine(what, 1000)}` : [];
  });
  const text = lines(
    '',
    `${bold('The loop has stopped.')} ${plain(stopped?.message ?? '')}`,
    rows.length > 0 && `\n${indent(table(['ID', 'Outcome', 'Attempts', 'Time', 'Cost', 'Title'], rows))}`,
    opened.length > 0 && lines('', bold('Pull requests'), ...opened),
    waiting.length > 0 && lines('', yellow('Waiting for you'), ...waiting),
    `\nIn all: ${duration(spent.ms)} at work. Cost: ${costText(spent, unreported)}.`,
    `The run log is ${loop.log}`,
  );
  return { exitCode: exitCodeOf(loop), json: { loop }, text };
}

function exitCodeOf({ stopped, tickets }: LoopView): ExitCode {
  const has = (condition: string) => tickets.some((ticket) => ticket.condition === condition);
  if (isResumable(stopped)) return exitCodes.paused;
  if (stopped?.kind === 'failure') return exitCodes.failed;
  if (has('escalated') || stopped?.kind === 'escalation') return exitCodes.escalated;
  if (has('interrupted')) return exitCodes.failed;
  return has('paused') ? exitCodes.paused : exitCodes.done;
}
