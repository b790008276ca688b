// Formats one pass of the conductor for the terminal.
import type { SubjectView, PassView, PullView } from '../../model/conductor-views.ts';
import { indent, oneLine } from '../../support/text.ts';
import { tagOf } from '../../support/ticket-wording.ts';
import { bold, lines, red } from '../style.ts';
import { columns, type Cell } from '../table.ts';

const nameOf = (item: SubjectView | null): Cell =>
  item ? { text: `${item.kind === 'pull' ? 'PR' : 'Issue'} ${tagOf(item.id)}`, url: item.url } : 'Queue';

const part = (heading: string, rows: readonly (readonly Cell[])[]) =>
  rows.length > 0 ? lines('', bold(heading), indent(columns(rows))) : undefined;

export function decisionsText({ decisions }: Pick<PassView, 'decisions'>): string {
  return columns(
    decisions.flatMap(({ item, action, reason, problem }) => [
      [nameOf(item), `${action}. ${reason}`],
      ...(problem ? [['', { text: `Left for the next pass. ${problem.cause}`, style: red }]] : []),
    ]),
  );
}

function pullRow({ number, url, title, place, status }: PullView): Cell[] {
  return [
    { text: `#${number}`, url },
    place === null ? '' : `queue ${place}`,
    `${oneLine(title, 60)}: ${status}`,
  ];
}

export function passText(view: PassView): string {
  const { isDryRun, decisions, dispatches: jobs, waiting, pulls } = view;
  const heading = isDryRun ? 'A pass would now' : 'Done';
  return lines(
    decisions.length > 0 ? lines('', bold(`${heading}:`), indent(decisionsText(view))) : undefined,
    decisions.length + jobs.length === 0 && 'Nothing to do.',
    part(
      'Dispatched:',
      jobs.flatMap(({ item, job, result }) => (result === null ? [] : [[nameOf(item), job, result]])),
    ),
    part(
      'Waiting:',
      waiting
        .filter(({ item }) => item.kind === 'issue')
        .map(({ item, reason }) => [nameOf(item), `${oneLine(item.title, 60)}: ${reason}`]),
    ),
    part('Pull requests:', pulls.map(pullRow)),
  ).trimStart();
}
