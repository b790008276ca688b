// Builds a commit from a parent and a list of file edits, without a worktree. The gate runs checks on such commits.
import { failed, type Result } from '../../model/failure.ts';
import type { FileEdit } from '../../model/ports/repository.ts';
import { commitId } from './branches.ts';
import type { GitContext } from './context.ts';
import { diff } from './diff.ts';
import { deletionLine, importCommits, objectFileLine, textFileLine } from './fast-import.ts';
import type { Git } from './git.ts';
import { treeOf } from './history.ts';

/** A fixed time and author make the commit's id depend only on its content, so the id can be a cache key. */
export const fixedTime = 946_684_800;

const executableMode = '100755';

type Entries = Map<string, { mode: string; id: string }>;

export async function compose(
  context: GitContext,
  start: string,
  edits: readonly FileEdit[],
): Promise<Result<string | undefined>> {
  if (edits.length === 0) return undefined;
  const { git } = context;
  const parent = await commitId(git, start);
  if (failed(parent)) return parent;
  const changes = await changeLines(git, parent, edits);
  if (failed(changes)) return changes;
  if (changes.length === 0) return undefined;
  const draft = { time: fixedTime, message: 'A trial by the gate', lines: [`from ${parent}`, ...changes] };
  const made = await importCommits(git, [draft]);
  if (failed(made)) return made;
  const [commit = ''] = made;
  const [before, after] = await Promise.all([treeOf(context, parent), treeOf(context, commit)]);
  return failed(after) ? after : after === before ? undefined : commit;
}

async function changeLines(
  git: Git,
  parent: string,
  allEdits: readonly FileEdit[],
): Promise<Result<string[]>> {
  // If two edits have the same path, the later one wins, even if it changes nothing.
  const edits = [...new Map(allEdits.map((edit) => [edit.path, edit])).values()];
  const sources = new Map<string, Entries>();
  for (const commit of new Set(edits.flatMap((edit) => ('from' in edit ? edit.from : [])))) {
    const entries = await differingEntries(git, parent, commit);
    if (failed(entries)) return entries;
    sources.set(commit, entries);
  }
  const modes = await modesIn(
    git,
    parent,
    new Set(edits.flatMap((edit) => ('from' in edit ? [] : edit.path))),
  );
  if (failed(modes)) return modes;
  // Removals come first, because a file may be replaced by a folder of the same name.
  const [removals, additions]: [string[], string[]] = [[], []];
  for (const edit of edits) {
    const { path } = edit;
    const entry = 'from' in edit ? sources.get(edit.from)?.get(path) : undefined;
    if ('text' in edit)
      additions.push(
        textFileLine(path, modes.get(path) === executableMode ? executableMode : '100644', edit.text),
      );
    else if (entry && Number(entry.mode) !== 0) additions.push(objectFileLine(path, entry.mode, entry.id));
    else if (entry ?? modes.has(path)) removals.push(deletionLine(path));
  }
  return [...removals, ...additions];
}

/** Lists the mode and id of each path that differs from `parent`. A deleted path has the mode 0. */
async function differingEntries(git: Git, parent: string, commit: string): Promise<Result<Entries>> {
  const output = await diff(git, parent, commit, ['-z', '--raw', '--no-renames']);
  if (failed(output)) return output;
  const records = output.matchAll(/:\d+ (\d+) \w+ (\w+) \w+\0([^\0]+)\0/g);
  return new Map(Array.from(records, ([, mode = '', id = '', file = '']) => [file, { mode, id }]));
}

async function modesIn(
  git: Git,
  commit: string,
  paths: ReadonlySet<string>,
): Promise<Result<Map<string, string>>> {
  const listed = paths.size > 0 ? await git.list(['ls-tree', '-r', '-z', '--full-tree', commit]) : [];
  if (failed(listed)) return listed;
  const pathOf = (line: string) => line.slice(line.indexOf('\t') + 1);
  return new Map(
    listed.filter((line) => paths.has(pathOf(line))).map((line) => [pathOf(line), line.slice(0, 6)]),
  );
}
