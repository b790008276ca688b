// Creates commits with `git fast-import`, which needs one process and no index, whatever the repository's size.
import { failed, type Result } from '../../model/failure.ts';
import type { Git } from './git.ts';
import { toBytes } from './output.ts';

interface Draft {
  /** In seconds since 1970. */
  time: number;
  message: string;
  /** The stream's lines for the commit's parents, and then for its files. */
  lines: readonly string[];
}

/** `fast-import` needs a ref for each commit. This one is reset before the end, so it is never written. */
const draftRef = 'refs/tflo-draft';

const data = (text: string) => `data ${toBytes(text).length}\n${text}`;
const quoted = (file: string) => `"${file.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

export const textFileLine = (file: string, mode: string, text: string) =>
  `M ${mode} inline ${quoted(file)}\n${data(text)}`;
export const objectFileLine = (file: string, mode: string, id: string) => `M ${mode} ${id} ${quoted(file)}`;
/** This also deletes a folder of that name. */
export const deletionLine = (file: string) => `D ${quoted(file)}`;

/** Returns the commits' ids in order. No ref points to them. */
export async function importCommits(git: Git, drafts: readonly Draft[]): Promise<Result<string[]>> {
  const stream = drafts.flatMap(({ time, message, lines }, index) => [
    `commit ${draftRef}\nmark :${index + 1}`,
    `committer tflo <tflo@localhost> ${time} +0000\n${data(`${message}\n`)}`,
    ...lines,
    `\nget-mark :${index + 1}\nreset ${draftRef}\n`,
  ]);
  const importer = git.with({ input: [...stream, 'done\n'].join('\n'), config: ['core.ignoreCase=false'] });
  const ids = await importer.read(['fast-import', '--quiet', '--done']);
  return failed(ids) ? ids : ids.split('\n');
}
