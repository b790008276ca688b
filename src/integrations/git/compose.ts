// Creates commits without a worktree. `git fast-import` needs one process and no index, whatever the repository's size.
import { failed, type Result } from '../../model/failure.ts';
import type { FileEdit } from '../../model/ports/repository.ts';
import { commitId } from './branches.ts';
import type { GitContext } from './context.ts';
import { diff } from './diff.ts';
import type { Git } from './git.ts';
import { treeOf } from './history.ts';
import { toBytes } from './output.ts';
import { fitOnCommandLine, literal } from './paths.ts';

/** A fixed time and author make the commit's id depend only on its content, so the id can be a cache key. */
export const fixedTime = 946_684_800;

const executableMode = '100755';

type TreeEntries = Map<string, { mode: string; id: string }>;

/** Builds a commit from a parent and a list of file edits. The gate runs checks on such commits. */
export async function compose(
  context: GitContext,
  start: string,
  edits: readonly FileEdit[],
): Promise<Result<string | undefined>> {
  if (edits.length === 0) return undefined;
  const { git } = context;
  const parent = await commitId(git, start);
  if (failed(parent)) return parent;
  const changes = await importLines(git, parent, edits);
  if (failed(changes)) return changes;
  if (changes.length === 0) return undefined;
  const draft = { time: fixedTime, message: 'A trial by the gate', lines: [`from ${parent}`, ...changes] };
  const made = await importCommits(git, [draft]);
  if (failed(made)) return made;
  const [commit = ''] = made;
  const [parentTree, newTree] = await Promise.all([treeOf(context, parent), treeOf(context, commit)]);
  return failed(newTree) ? newTree : newTree === parentTree ? undefined : commit;
}

async function importLines(git: Git, parent: string, all: readonly FileEdit[]): Promise<Result<string[]>> {
  // If two edits have the same path, the later one wins, even if it changes nothing.
  const edits = [...new Map(all.map((edit) => [edit.path, edit])).values()];
  const entriesByCommit = new Map<string, TreeEntries>();
  for (const commit of new Set(edits.flatMap((edit) => ('from' in edit ? edit.from : [])))) {
    const entries = await differingEntries(git, parent, commit);
    if (failed(entries)) return entries;
    entriesByCommit.set(commit, entries);
  }
  const writtenOrDeletedPaths = new Set(edits.flatMap((edit) => ('from' in edit ? [] : edit.path)));
  const modes = await modesIn(git, parent, writtenOrDeletedPaths);
  if (failed(modes)) return modes;
  // Removals come first, because a file may be replaced by a folder of the same name.
  const [removals, additions]: [string[], string[]] = [[], []];
  for (const edit of edits) {
    const { path } = edit;
    const entry = 'from' in edit ? entriesByCommit.get(edit.from)?.get(path) : undefined;
    const mode = modes.get(path) === executableMode ? executableMode : '100644';
    if ('text' in edit) additions.push(textFileLine(path, mode, edit.text));
    else if (entry && Number(entry.mode) !== 0) additions.push(objectFileLine(path, entry.mode, entry.id));
    else if (entry ?? modes.has(path)) removals.push(deletionLine(path));
  }
  return [...removals, ...additions];
}

/** Lists the mode and id of each path that differs from `parent`. A deleted path has the mode 0. */
async function differingEntries(git: Git, parent: string, commit: string): Promise<Result<TreeEntries>> {
  const output = await diff(git, parent, commit, ['-z', '--raw', '--no-renames']);
  if (failed(output)) return output;
  const records = output.matchAll(/:\d+ (\d+) \w+ (\w+) \w+\0([^\0]+)\0/g);
  return new Map(Array.from(records, ([, mode = '', id = '', file = '']) => [file, { mode, id }]));
}

async function modesIn(git: Git, commit: string, paths: Set<string>): Promise<Result<Map<string, string>>> {
  if (paths.size === 0) return new Map();
  const only = fitOnCommandLine([...paths]) ? [...paths].map(literal) : [];
  const listed = await git.list(['ls-tree', '-r', '-z', '--full-tree', commit, '--', ...only]);
  if (failed(listed)) return listed;
  const pathOf = (line: string) => line.slice(line.indexOf('\t') + 1);
  return new Map(
    listed.filter((line) => paths.has(pathOf(line))).map((line) => [pathOf(line), line.slice(0, 6)]),
  );
}

interface CommitDraft {
  /** In seconds since 1970. */
  time: number;
  message: string;
  /** The stream's lines for the commit's parents, and then for its files. */
  lines: readonly string[];
}

/** `fast-import` needs a ref for each commit. This one is reset before the end, so it is never written. */
const draftRef = 'refs/tflo-draft';

const dataCommand = (text: string) => `data ${toBytes(text).length}\n${text}`;
const quoted = (file: string) => `"${file.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

export const textFileLine = (file: string, mode: string, text: string) =>
  `M ${mode} inline ${quoted(file)}\n${dataCommand(text)}`;
export const objectFileLine = (file: string, mode: string, id: string) => `M ${mode} ${id} ${quoted(file)}`;
/** This also deletes a folder of that name. */
const deletionLine = (file: string) => `D ${quoted(file)}`;

/** Returns the commits' ids in order. No ref points to them. */
export async function importCommits(git: Git, drafts: readonly CommitDraft[]): Promise<Result<string[]>> {
  const stream = drafts.flatMap(({ time, message, lines }, index) => [
    `commit ${draftRef}\nmark :${index + 1}`,
    `committer tflo <tflo@localhost> ${time} +0000\n${dataCommand(`${message}\n`)}`,
    ...lines,
    `\nget-mark :${index + 1}\nreset ${draftRef}\n`,
  ]);
  const importer = git.with({ input: [...stream, 'done\n'].join('\n'), config: ['core.ignoreCase=false'] });
  const ids = await importer.read(['fast-import', '--quiet', '--done']);
  return failed(ids) ? ids : ids.split('\n');
}
