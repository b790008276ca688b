// The finished tickets, as the overview page shows them.
import type { OverviewRow, PanelOverview, Share } from '../../app/panel-messages.ts';
import type { Ending, Finished, History } from '../../app/use-cases/history.ts';
import { tagOf } from '../../app/wording.ts';
import { dollars } from '../../model/budget.ts';
import { oneLine, plural } from '../../support/text.ts';
import type { Folder } from '../workspace/folder.ts';
import { roughDuration } from '../amounts.ts';

const endings: Record<Ending, Omit<Share, 'count'>> = {
  merged: { label: 'Merged', tone: 'good' },
  open: { label: 'Pull request', tone: 'good' },
  branch: { label: 'Proven branch', tone: 'good' },
  draft: { label: 'Draft', tone: 'plain' },
  'given-back': { label: 'Too vague', tone: 'plain' },
  closed: { label: 'Closed', tone: 'bad' },
  aborted: { label: 'Aborted', tone: 'bad' },
};

const attemptLabels = ['1 attempt', '2 attempts', '3 attempts', '4 or more'];

const isDelivered = ({ ending }: Finished) => endings[ending].tone === 'good';
const isCostPartial = ({ lacksCost, lacksRounds }: Finished) => lacksCost || lacksRounds;

export function panelOverview(folder: Folder, { tickets, hasOlder }: History): PanelOverview {
  const count = (test: (ticket: Finished) => boolean) => tickets.filter(test).length;
  const recent = new Set(folder.tickets.map(({ id }) => id));
  return {
    target: { folder: folder.path, page: 'overview' },
    project: folder.name,
    scope: `${hasOlder ? 'The latest ' : ''}${plural(tickets.length, 'finished ticket')}`,
    figures: tickets.length > 0 ? figuresOf(tickets) : [],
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

function figuresOf(tickets: Finished[]): PanelOverview['figures'] {
  const delivered = tickets.filter(isDelivered);
  const share = (label: string, { length }: Finished[]) => ({
    label,
    value: `${Math.round((100 * length) / tickets.length)}%`,
    note: `${length} of ${tickets.length}`,
  });
  const times = tickets.map(({ ms }) => ms).sort((a, b) => a - b);
  const middle = (round: (value: number) => number) => times[round((times.length - 1) / 2)] ?? 0;
  const costs = tickets.flatMap(({ usd }) => usd ?? []);
  const unknown = tickets.length - costs.length;
  const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
  return [
    share('Delivered', delivered),
    share(
      'At the first attempt',
      delivered.filter(({ attempts }) => attempts === 1),
    ),
    {
      label: 'Median time',
      value: roughDuration((middle(Math.floor) + middle(Math.ceil)) / 2),
      note: `${roughDuration(sum(times))} in all`,
    },
    {
      label: 'Cost',
      value: costs.length > 0 ? dollars(sum(costs), unknown > 0 || tickets.some(isCostPartial)) : 'Unknown',
      note: unknown > 0 ? `unknown for ${unknown} of ${tickets.length}` : 'as agents reported it',
    },
  ];
}

function rowOf(ticket: Finished, isRecent: boolean): OverviewRow {
  const { id, title, ending, attempts, ms, usd, lacksRounds } = ticket;
  const isFloor = usd !== undefined && isCostPartial(ticket);
  return {
    ...{ id, isRecent, attempts },
    tag: tagOf(id),
    title: oneLine(title, 120),
    outcome: endings[ending].label,
    time: { value: ms, text: `${lacksRounds ? '≥ ' : ''}${roughDuration(ms)}`, isFloor: lacksRounds },
    cost: { value: usd, text: usd === undefined ? 'unknown' : dollars(usd, isFloor), isFloor },
  };
}
