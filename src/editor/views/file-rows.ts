// Builds the rows for a ticket's changed files and its artifacts in the Tickets view.
import path from 'node:path';
import type { Change } from '../../api/use-cases/changes.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { ChangedFile } from '../../model/ports/repository.ts';
import type { TicketView } from '../../model/views.ts';
import { plural } from '../../support/text.ts';
import { failureText } from '../advice.ts';
import { artifactsOf } from '../ticket-actions.ts';
import type { Row } from './tree.ts';

export const changesKey = 'changes';
const maxFiles = 500;

const icons: Record<ChangedFile['change'], Row['icon']> = {
  added: ['diff-added', 'gitDecoration.addedResourceForeground'],
  modified: ['diff-modified', 'gitDecoration.modifiedResourceForeground'],
  deleted: ['diff-removed', 'gitDecoration.deletedResourceForeground'],
  renamed: ['diff-renamed', 'gitDecoration.renamedResourceForeground'],
};

export function changeRows({ kind, worktree, outcome }: TicketView, change?: Result<Change>): Row[] {
  const hasBegun = outcome
    ? outcome.kind !== 'given-back' && outcome.kind !== 'not-claimed'
    : worktree !== null;
  // `dispatch` is a job of the conductor that only posts a comment.
  if (kind === 'dispatch' || !hasBegun) return [];
  const files = change && !failed(change) ? change.files : [];
  const note = (label: string, icon: string): Row[] => [{ key: 'note', label, icon: [icon] }];
  const overflowNote =
    files.length > maxFiles
      ? note(`${plural(files.length - maxFiles, 'more file')} not shown`, 'ellipsis')
      : [];
  const children = !change
    ? note('Reading…', 'loading~spin')
    : failed(change)
      ? note(failureText(change), 'warning')
      : files.length === 0
        ? note('Nothing differs from the base', 'info')
        : [...files.slice(0, maxFiles).map(fileRow), ...overflowNote];
  const description = files.length > 0 ? `${files.length} · ${lineCounts(files)}` : '';
  const label = 'Changed files';
  return [{ key: changesKey, label, description, icon: ['diff-multiple'], isCollapsed: true, children }];
}

function lineCounts(files: ChangedFile[]): string {
  const total = (name: 'added' | 'removed') => files.reduce((sum, file) => sum + file[name], 0);
  return `+${total('added')} −${total('removed')}`;
}

function fileRow(changed: ChangedFile): Row {
  const { path: file, change, previousPath, isBinary } = changed;
  const { dir, base } = path.posix.parse(file);
  const size = isBinary ? 'binary' : changed.added + changed.removed > 0 && lineCounts([changed]);
  const changeText = previousPath === undefined ? change : `renamed from ${previousPath}`;
  return {
    key: `file/${file}`,
    label: base,
    description: [dir, change !== 'modified' && changeText, size].filter(Boolean).join(' · '),
    tooltip: [file, [changeText, size].filter(Boolean).join(', ')],
    icon: icons[change],
    tags: change === 'deleted' || isBinary ? [] : ['openFile'],
    file,
    onClick: 'openDiff',
    clickOptions: { file },
  };
}

export function opensArtifact(name: string): Pick<Row, 'onClick' | 'clickOptions'> {
  return { onClick: 'openArtifact', clickOptions: { name } };
}

export function artifactRows(ticket: TicketView): Row[] {
  const children = artifactsOf(ticket).map((name): Row => ({
    key: name,
    label: name,
    icon: ['file'],
    ...opensArtifact(name),
  }));
  const description = String(children.length);
  return children.length === 0
    ? []
    : [{ key: 'artifacts', label: 'Artifacts', description, icon: ['files'], isCollapsed: true, children }];
}
