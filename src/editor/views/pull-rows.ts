// Builds the rows of the Pull requests view from the conductor's last pass.
import type { PullView } from '../../model/conductor-views.ts';
import { maxReworks } from '../../model/run.ts';
import { inEditorWords } from '../advice.ts';
import { canRework } from '../conductor-wording.ts';
import type { Folder } from '../workspace/folder.ts';
import type { Row } from './tree.ts';

type StatusStyle = [words: string, icon: Row['icon']];

const good = 'testing.iconPassed';
const bad = 'testing.iconFailed';
const warning = 'editorWarning.foreground';
const absent: Row['icon'] = ['circle-large-outline', 'disabledForeground'];
/** With more pull requests than this, their details would push the others out of sight. */
const maxExpanded = 3;

const reviews: Record<PullView['review'], StatusStyle> = {
  approved: ['approved', ['pass', good]],
  'changes-requested': ['changes requested', ['request-changes', bad]],
  outdated: ['approved an older commit', ['history', warning]],
  none: ['no approval yet', absent],
};

const checks: Record<PullView['checks'], StatusStyle> = {
  passed: ['passed', ['pass', good]],
  pending: ['pending', ['watch']],
  failed: ['failed', ['error', bad]],
  none: ['none', absent],
  unknown: ['could not be read', ['question', warning]],
};

export function pullRows(folder: Folder): Row[] {
  const pulls = folder.conductor.pass?.pulls ?? [];
  return pulls.map((pull) => {
    const { number, title, ticket, branch, base, labels } = pull;
    const key = `${folder.path}/pull/${number}`;
    const details = detailRows(pull);
    const isKnown = folder.tickets.some(({ id }) => id === ticket);
    return {
      key,
      target: { folder: folder.path, id: ticket ?? undefined },
      pull: number,
      label: `#${number} ${title}`,
      description: summaryOf(pull),
      tooltip: [
        `#${number} ${title}`,
        `${branch} → ${base}`,
        labels.length > 0 && `Labels: ${labels.join(', ')}`,
        ...details.map(({ label, description }) => (description ? `${label}: ${description}` : label)),
      ],
      icon: iconOf(pull),
      tags: [
        'openPullRequest',
        ...(canRework(folder, pull) ? ['rework'] : []),
        ...(isKnown ? ['status'] : []),
      ],
      onClick: 'openPullRequest',
      clickOptions: { pull: String(number) },
      isCollapsed: pulls.length > maxExpanded,
      children: details.map((row) => ({ ...row, key: `${key}/${row.key}` })),
    };
  });
}

function summaryOf(pull: PullView): string {
  if (pull.isHeld) return 'held';
  if (pull.place !== null) return `queue ${pull.place}`;
  if (pull.checks === 'failed') return 'checks failed';
  return pull.isDraft ? 'draft' : reviews[pull.review][0];
}

/** A long title hides the description, so the icon shows the same status. */
function iconOf({ isHeld, place, checks: verdict, review, isDraft }: PullView): Row['icon'] {
  if (isHeld) return ['warning', warning];
  if (place !== null) return ['git-merge', good];
  const colour = verdict === 'failed' || review === 'changes-requested' ? bad : undefined;
  return [isDraft ? 'git-pull-request-draft' : 'git-pull-request', colour];
}

function detailRows(pull: PullView): Row[] {
  const { status, failedChecks, place, isHeld, reworks } = pull;
  const row = (label: string, [description, icon]: StatusStyle): Row => ({
    key: label,
    label,
    description,
    icon,
  });
  const [verdict, icon] = checks[pull.checks];
  const rows: (Row | false)[] = [
    { key: 'status', label: inEditorWords(status), icon: isHeld ? ['warning', warning] : ['info'] },
    place !== null && row('Merge queue', [`place ${place}`, ['list-ordered']]),
    row('Review', reviews[pull.review]),
    row('Checks', [[verdict, ...failedChecks].join(' · '), icon]),
    reworks > 0 && row('Reworks', [`${reworks} of ${maxReworks}`, ['reply']]),
  ];
  return rows.filter((each) => each !== false);
}
