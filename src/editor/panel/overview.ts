// Computes the panel's Overview page. Time and cost cover all runs; the other figures cover only finished tickets.
import type { Ending, History, Summary, UnfinishedStatus } from '../../api/use-cases/history.ts';
import type { OverviewRow, PanelOverview, Share } from '../../api/views/panel-messages.ts';
import { formatDollars } from '../../model/budget.ts';
import { oneLine, plural } from '../../support/text.ts';
import { formatId } from '../../support/ticket-wording.ts';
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

const unfinishedStates: Record<UnfinishedStatus, Omit<Share, 'count'>> = {
  escalated: { label: 'Needs an answer', tone: 'plain' },
  unfinished: { label: 'Unfinished', tone: 'plain' },
  comment: { label: 'Comment', tone: 'plain' },
  'not-claimed': { label: 'Not claimed', tone: 'plain' },
};

const outcomeStyles = { ...endings, ...unfinishedStates };

const attemptLabels = ['1 attempt', '2 attempts', '3 attempts', '4 or more'];

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

export function panelOverview(folder: Folder, history: History): PanelOverview {
  const { tickets, hasOlder } = history;
  const finished = tickets.filter(({ isFinished }) => isFinished);
  const otherRunCount = tickets.length - finished.length;
  const count = (test: (ticket: Summary) => boolean) => finished.filter(test).length;
  const recentIds = new Set(folder.tickets.map(({ id }) => id));
  return {
    target: { folder: folder.path, page: 'overview' },
    project: folder.name,
    scope:
      `${hasOlder ? 'The latest ' : ''}${plural(finished.length, 'finished ticket')}` +
      (otherRunCount > 0
        ? `. Time and cost also include ${plural(otherRunCount, 'unfinished or comment-only run')}.`
        : ''),
    figures: [...outcomeFigures(finished), timeFigure(tickets, finished), costFigure(history)],
    outcomes: Object.entries(endings)
      .map(([name, style]) => ({ ...style, count: count(({ ending }) => ending === name) }))
      .filter((percentFigure) => percentFigure.count > 0),
    attempts: attemptLabels.map((label, index) => ({
      label,
      tone: 'plain',
      count: count(({ attempts }) => Math.min(attempts, attemptLabels.length) === index + 1),
    })),
    rows: tickets.map((ticket) => rowOf(ticket, recentIds.has(ticket.id))),
  };
}

type Figure = PanelOverview['figures'][number];

function outcomeFigures(finished: Summary[]): Figure[] {
  if (finished.length === 0) return [];
  const delivered = finished.filter(({ ending }) => outcomeStyles[ending].tone === 'good');
  const percentFigure = (label: string, { length }: Summary[]) => ({
    label,
    value: `${Math.round((100 * length) / finished.length)}%`,
    note: `${length} of ${finished.length}`,
  });
  const atFirstAttempt = delivered.filter(({ attempts }) => attempts === 1);
  return [percentFigure('Delivered', delivered), percentFigure('At the first attempt', atFirstAttempt)];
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
  // A run that has not finished a step has no cost yet, which does not count as unknown.
  const unknownCount =
    unreadable +
    tickets.filter(({ usd, isFinished, lacksCost }) => usd === undefined && (isFinished || lacksCost)).length;
  const isLowerBound = unknownCount > 0 || tickets.some(({ lacksCost }) => lacksCost);
  return {
    label: 'Cost',
    value: costs.length > 0 ? formatDollars(sum(costs), isLowerBound) : 'Unknown',
    note:
      unknownCount > 0
        ? `unknown for ${unknownCount} of ${tickets.length + unreadable}`
        : 'as agents reported it',
  };
}

function rowOf(ticket: Summary, isRecent: boolean): OverviewRow {
  const { id, title, ending, attempts, ms, usd, lacksCost } = ticket;
  const isFloor = usd !== undefined && lacksCost;
  return {
    id,
    isRecent,
    attempts,
    tag: formatId(id),
    title: oneLine(title, 120),
    outcome: outcomeStyles[ending].label,
    time: { value: ms, text: roughDuration(ms), isFloor: false },
    cost: { value: usd, text: usd === undefined ? 'unknown' : formatDollars(usd, isFloor), isFloor },
  };
}

/** Formats a duration briefly enough for a chart. */
export function roughDuration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (seconds < 100) return seconds < 1 ? '<1 s' : `${seconds} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}
