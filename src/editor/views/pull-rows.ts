// Builds the rows of the Pull requests view from the conductor's last pass. A pull request is "held" while a label
// tells the conductor to leave it alone.
import type { PullView } from '../../model/conductor-views.ts';
import { maxReworks } from '../../model/run.ts';
import { inEditorWords } from '../advice.ts';
import { canRework } from '../conductor-wording.ts';
import type { Folder } from '../workspace/folder.ts';
import type { Row } from './tree.ts';

type StatusStyle = [words: string, icon: Row['icon']];

const goodColour = 'testing.iconPassed';
const badColour = 'testing.iconFailed';
const warningColour = 'editorWarning.foreground';
const absentIcon: Row['icon'] = ['circle-large-outline', 'disabledForeground'];
/** With more pull requests than this, their details would push the others out of sight. */
const maxExpanded = 3;

const reviewStyles: Record<PullView['review'], StatusStyle> = {
  approved: ['approved', ['pass', goodColour]],
  'changes-requested': ['changes requested', ['request-changes', badColour]],
  outdated: ['approved an older commit', ['history', warningColour]],
  none: ['no approval yet', absentIcon],
};

const checkStyles: Record<PullView['checks'], StatusStyle> = {
  passed: ['passed', ['pass', goodColour]],
  pending: ['pending', ['watch']],
  failed: ['failed', ['error', badColour]],
  none: ['none', absentIcon],
  unknown: ['could not be read', ['question', warningColour]],
};

export function pullRows(folder: Folder): Row[] {
  const pulls = folder.conductor.pass?.pulls ?? [];
  return pulls.map((pull) => {
    const { number, title, ticket, branch, base, labels } = pull;
    const key = `${folder.path}/pull/${number}`;
    const details = detailRows(pull);
    const isRecentTicket = folder.tickets.some(({ id }) => id === ticket);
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
        ...(isRecentTicket ? ['status'] : []),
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
  return pull.isDraft ? 'draft' : reviewStyles[pull.review][0];
}

/** A long title hides the description, so the icon shows the same status. */
function iconOf({ isHeld, place: queuePlace, checks: verdict, review, isDraft }: PullView): Row['icon'] {
  if (isHeld) return ['warning', warningColour];
  if (queuePlace !== null) return ['git-merge', goodColour];
  const colour = verdict === 'failed' || review === 'changes-requested' ? badColour : undefined;
  return [isDraft ? 'git-pull-request-draft' : 'git-pull-request', colour];
}

function detailRows(pull: PullView): Row[] {
  const { status, failedChecks, place: queuePlace, isHeld, reworks } = pull;
  const row = (label: string, [description, icon]: StatusStyle): Row => ({
    key: label,
    label,
    description,
    icon,
  });
  const [verdict, icon] = checkStyles[pull.checks];
  const rows: (Row | false)[] = [
    { key: 'status', label: inEditorWords(status), icon: isHeld ? ['warning', warningColour] : ['info'] },
    queuePlace !== null && row('Merge queue', [`place ${queuePlace}`, ['list-ordered']]),
    row('Review', reviewStyles[pull.review]),
    row('Checks', [[verdict, ...failedChecks].join(' · '), icon]),
    reworks > 0 && row('Reworks', [`${reworks} of ${maxReworks}`, ['reply']]),
  ];
  return rows.filter((each) => each !== false);
}
