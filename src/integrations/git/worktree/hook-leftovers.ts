import { failed, type Result } from '../../../model/failure.ts';
import { oneLine } from '../../../support/text.ts';
import { readExtras, writeExtras } from '../pool/extras.ts';
import type { Site } from '../pool/site.ts';
import { stampOf } from '../pool/untracked.ts';
import { readWithheld } from './withheld.ts';

/** All the work was staged before the hook ran, so a file that is untracked now is the hook's. It stays out of commits. */
export async function recordHookLeftovers(site: Site): Promise<Result> {
  const [others, withheld] = await Promise.all([
    site.git.list(['ls-files', '-z', '--others', '--exclude-standard']),
    readWithheld(site),
  ]);
  if (failed(others)) return others;
  const files = others.filter((file) => !withheld(file, 'A'));
  if (files.length === 0) return undefined;
  const extras = await readExtras(site);
  const stamps = new Map(extras.leftByHooks);
  for (const file of files) stamps.set(file, (await stampOf(site.root, file)) ?? '');
  await writeExtras(site, { ...extras, leftByHooks: [...stamps] });
  site.context.options.notify?.(
    `These files appeared while a git hook ran, and are not committed unless someone edits them: ${oneLine(files.join(', '), 500)}`,
  );
  return undefined;
}
