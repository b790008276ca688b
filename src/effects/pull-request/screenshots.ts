// Shows a proof's screenshots in the pull request. They never enter the ticket's branch: with a forge they are pushed
// in a commit of their own below refs/tflo/screenshots/, and otherwise the description links to the files beside it.
import path from 'node:path';
import { failed, type Result } from '../../model/failure.ts';
import type { Forge } from '../../model/ports/forge.ts';
import type { Proof } from '../../model/proof.ts';
import { exists } from '../../support/files.ts';
import { code, table } from '../../support/markdown.ts';
import type { EffectContext } from '../context.ts';

export async function describeScreenshots(
  context: EffectContext,
  forge: Forge,
  { screenshots = [] }: Proof,
): Promise<Result<string | undefined>> {
  const pairs = screenshots.filter(({ differs }) => differs);
  if (pairs.length === 0) return undefined;
  const names = pairs.flatMap(({ before, after }) => [before ?? [], after].flat());
  const files = new Map(names.map((name) => [path.posix.basename(name), context.artifacts.pathOf(name)]));
  if ((await Promise.all([...files.values()].map(exists))).includes(false))
    return 'The screenshots are not shown, since they were taken on another machine.';
  const commit = forge.pulls && (await pushPictures(context, files));
  if (failed(commit)) {
    if (commit.kind !== 'refused') return commit;
    context.notify(`The screenshots could not be uploaded. ${commit.cause}`);
    return "The screenshots are not shown, since the remote refused them. They are in the ticket's folder.";
  }
  const picture = (label: string, name: string) =>
    `![${label}](${commit === undefined ? name : `${forge.fileUrl(commit, path.posix.basename(name)) ?? ''}?raw=true`})`;
  const rows = pairs.map(({ page, width, before, after }) => [
    `${code(page, { inTable: true })}, ${width}`,
    before === undefined ? 'None' : picture('Before', before),
    picture('After', after),
  ]);
  return table(['Page', 'Before', 'After'], rows);
}

/** The same pictures give the same commit and the same ref, so this is safe to repeat. */
async function pushPictures({ services }: EffectContext, files: ReadonlyMap<string, string>) {
  const refs = await services.repository.refs();
  if (failed(refs)) return refs;
  const commit = await refs.writeFiles('Screenshots for a pull request', files);
  if (failed(commit)) return commit;
  return (await refs.update([{ name: `screenshots/${commit}`, from: undefined, to: commit }])) ?? commit;
}
