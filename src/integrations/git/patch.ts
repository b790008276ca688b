// Formats a diff for a reviewer or a prompt, within a size limit.
import { failed, type Result } from '../../model/failure.ts';
import { fairShare } from '../../support/collections.ts';
import { isSurelyGenerated } from '../../support/generated.ts';
import { redact } from '../../support/secrets.ts';
import { clip, plural } from '../../support/text.ts';
import { diff, filePatches, type FilePatch } from './diff.ts';
import type { Git } from './git.ts';

export const lockfile =
  /(^|\/)([^/]+\.lock(file)?|[^/]+[-.]lock\.(json|ya?ml|hcl)|npm-shrinkwrap\.json|go\.(work\.)?sum)$/;
const maxLineLength = 1000;
/** With fewer characters than this, a file's part would show only its name. */
const minPerFile = 160;
const noteLength = 50;

export async function readablePatch(
  git: Git,
  base: string,
  commit: string,
  maxLength: number,
): Promise<Result<string>> {
  const patch = await diff(git, base, commit, ['--patch', '--unified=3']);
  if (failed(patch)) return patch;
  const all = filePatches(redact(patch)).map(formatFile);
  if (all.join('').length <= maxLength) return all.join('');
  const shown = all.slice(0, Math.max(1, Math.floor((maxLength - noteLength) / minPerFile)));
  const note =
    all.length > shown.length ? `[… ${plural(all.length - shown.length, 'more file')} left out …]\n` : '';
  const lengths = shown.map(({ length }) => length);
  const perFile = fairShare(lengths, maxLength - note.length);
  return (shown.map((text) => truncate(text, perFile)).join('') + note).slice(0, Math.max(0, maxLength));
}

function formatFile(file: FilePatch): string {
  const { path, header, hunks } = file;
  const lines = hunks === '' ? [] : hunks.split('\n');
  const category = lockfile.test(path)
    ? 'lockfile'
    : isSurelyGenerated(path, firstLines(file)) && 'generated file';
  if (category) {
    const count = (sign: string) => lines.filter((line) => line.startsWith(sign)).length;
    return `[${category} ${JSON.stringify(path)}: +${count('+')} -${count('-')}, not shown]\n`;
  }
  const kept = [...header.split('\n').filter((line) => !line.startsWith('index ')), ...lines];
  return kept.map((line) => `${clip(line, maxLineLength)}\n`).join('');
}

/**
 * Returns the file's first lines. For an existing file, lines that this change adds are left out, so that a
 * change cannot hide itself by adding a "generated" comment.
 */
function firstLines({ header, hunks }: FilePatch): string {
  if (!/^@@ -[01]\b/.test(hunks)) return '';
  const sign = header.includes('\nnew file mode') ? '+' : ' ';
  const lines = hunks.slice(0, 2000).split('\n').slice(1);
  return lines.map((line) => (line.startsWith(sign) ? line.slice(1) : '')).join('\n');
}

function truncate(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  const room = Math.max(1, maxLength - noteLength);
  const end = text.lastIndexOf('\n', room);
  const kept = end < 0 ? clip(text, room) : text.slice(0, end);
  const omittedLines = text.slice(kept.length + 1).split('\n').length - 1;
  return `${kept}\n[… ${plural(omittedLines, 'more line')} left out …]\n`;
}
