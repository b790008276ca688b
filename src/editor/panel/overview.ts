// The overview page. Time and cost cover all the work; the other figures cover only finished tickets.
import type { Ending, History, Standing, Summary } from '../../api/use-cases/history.ts';
import type { OverviewRow, PanelOverview, Share } from '../../api/views/panel-messages.ts';
import { dollars } from '../../model/budget.ts';
import { oneLine, plural } from '../../support/text.ts';
import { tagOf } from '../../support/ticket-wording.ts';
import { roughDuration } from '../amounts.ts';
import type { Folder } from '../workspace/folder.ts';

const endings: Record<Ending, Omit<Share, 'count'>> = {
  merged: { label: 'Merged', tone: 'good' },
  open: { label: 'Pull request', tone: 'good' },
  branch: { label: 'Proven branch', tone: 'good' },
  draft: { label: 'Draft', tone: 'plain' },
  'given-back': { label: 'Too vague', tone: 'plain' },
  closed: { label: 'Closed', tone: 'bad' },
  aborted: { label: 'Aborted', tone: 'bad' },
};

const standings: Record<Standing, Omit<Share, 'count'>> = {
  escalated: { label: 'Needs an answer', tone: 'plain' },
  unfinished: { label: 'Unfinished', tone: 'plain' },
  comment: { label: 'Comment', tone: 'plain' },
  'not-claimed': { label: 'Not claimed', tone: 'plain' },
};

const looks = { ...endings, ...standings };

const attemptLabels = ['1 attempt', '2 attempts', '3 attempts', '4 or more'];

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

export function panelOverview(folder: Folder, history: History): PanelOverview {
  const { tickets, hasOlder } = history;
  const finished = tickets.filter(({ isFinished }) => isFinished);
  const others = tickets.length - finished.length;
  const count = (test: (ticket: Summary) => boolean) => finished.filter(test).length;
  const recent = new Set(folder.tickets.map(({ id }) => id));
  return {
    target: { folder: folder.path, page: 'overview' },
    project: folder.name,
    scope:
      `${hasOlder ? 'The latest ' : ''}${plural(finished.length, 'finished ticket')}` +
      (others > 0 ? `. Time and cost also include ${plural(others, 'unfinished or comment-only run')}.` : ''),
    figures: [...outcomeFigures(finished), timeFigure(tickets, finished), costFigure(history)],
    outcomes: Object.entries(endings)
      .map(([name, look]) => ({ ...look, count: count(({ ending }) => ending === name) }))
      .filter((share) => share.count > 0),
    attempts: attemptLabels.map((label, index) => ({
      label,
      tone: 'plain',
      count: count(({ attempts }) => Math.min(attempts, attemptLabels.length) === index + 1),
    })),
    rows: tickets.map((ticket) => rowOf(ticket, recent.has(ticket.id))),
  };
}

type Figure = PanelOverview['figures'][number];

function outcomeFigures(finished: Summary[]): Figure[] {
  if (finished.length === 0) return [];
  const delivered = finished.filter(({ ending }) => looks[ending].tone === 'good');
  const share = (label: string, { length }: Summary[]) => ({
    label,
    value: `${Math.round((100 * length) / finished.length)}%`,
    note: `${length} of ${finished.length}`,
  });
  return [
    share('Delivered', delivered),
    share(
      'At the first attempt',
      delivered.filter(({ attempts }) => attempts === 1),
    ),
  ];
}

function timeFigure(all: Summary[], finished: Summary[]): Figure {
  const total = roughDuration(sum(all.map(({ ms }) => ms)));
  if (finished.length === 0) return { label: 'Time', value: total, note: 'at work so far' };
  const times = finished.map(({ ms }) => ms).sort((a, b) => a - b);
  const middle = (round: (value: number) => number) => times[round((times.length - 1) / 2)] ?? 0;
  return {
    label: 'Median time',
    value: roughDuration((middle(Math.floor) + middle(Math.ceil)) / 2),
    note: `${total} in all`,
  };
}

function costFigure({ tickets, unreadable }: History): Figure {
  const costs = tickets.flatMap(({ usd }) => usd ?? []);
  // Work that has not finished a step yet has no figure, though no agent has left one out.
  const unknown =
    unreadable +
    tickets.filter(({ usd, isFinished, lacksCost }) => usd === undefined && (isFinished || lacksCost)).length;
  const isFloor = unknown > 0 || tickets.some(({ lacksCost }) => lacksCost);
  return {
    label: 'Cost',
    value: costs.length > 0 ? dollars(sum(costs), isFloor) : 'Unknown',
    note: unknown > 0 ? `unknown for ${unknown} of ${tickets.length + unreadable}` : 'as agents reported it',
  };
}

function rowOf(ticket: Summary, isRecent: boolean): OverviewRow {
  const { id, title, ending, attempts, ms, usd, lacksCost } = ticket;
  const isFloor = usd !== undefined && lacksCost;
  return {
    ...{ id, isRecent, attempts },
    tag: tagOf(id),
    title: oneLine(title, 120),
    outcome: looks[ending].label,
    time: { value: ms, text: roughDuration(ms), isFloor: false },
    cost: { value: usd, text: usd === undefined ? 'unknown' : dollars(usd, isFloor), isFloor },
  };
}
