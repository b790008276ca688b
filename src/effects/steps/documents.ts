// Getting a ticket's document into the worktree, and finding the one that a role says it wrote.
import { mkdir, realpath, stat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type * as z from 'zod';
import { failed, type Result } from '../../model/failure.ts';
import type { RunSpec } from '../../model/state.ts';
import type { documentAnswer } from '../../playbooks/roles/documents.ts';
import { exists, ifExists, isInside, move, readIfExists } from '../../support/files.ts';
import { oneLine } from '../../support/text.ts';
import type { EffectContext } from '../context.ts';
import { readyWorktree } from '../worktree/acquire.ts';
import type { RoleHooks } from './duty.ts';
import type { StepResult } from './finish.ts';

const maxDocumentBytes = 2 * 1024 * 1024;

const placeOf = ({ type, branch }: RunSpec) => `docs/${type}/${branch}.md`;

export async function deliver(context: EffectContext, text: string): Promise<Result<StepResult>> {
  const worktree = await readyWorktree(context);
  if (failed(worktree)) return worktree;
  const { work } = context.state;
  const document = placeOf(work);
  const file = path.join(worktree.dir, document);
  // The last attempt's document is in a commit. Anything since is a person's.
  const isClean = !(await exists(file)) || (await worktree.isClean());
  const branch = isClean === false ? await worktree.saveAside() : isClean;
  if (failed(branch)) return branch;
  if (typeof branch === 'string')
    context.notify(`${document} is written anew. The edits so far are on the branch ${branch}.`);
  await mkdir(path.dirname(file), { recursive: true });
  await writeFile(
    file,
    text.replace(/^# .*/, (heading) => `${heading}: ${oneLine(work.title)}`),
  );
  return { summary: `Wrote ${document}`, facts: { document } };
}

/** A file with something in it, inside the project's folder of the worktree, whatever links lead there. */
export async function findText(
  dir: string,
  given: string,
): Promise<{ name: string; text: string } | undefined> {
  const file = given.includes('\0')
    ? undefined
    : await ifExists(realpath(path.resolve(dir, given.replaceAll('\\', '/'))));
  const top = await ifExists(realpath(dir));
  if (file === undefined || top === undefined || !isInside(top, file)) return undefined;
  const stats = await stat(file);
  const text = stats.isFile() && stats.size <= maxDocumentBytes ? await readIfExists(file) : undefined;
  return text?.trim() ? { name: path.relative(top, file).replaceAll(path.sep, '/'), text } : undefined;
}

const missing = (given: string) => ({
  problem: `"path" names ${oneLine(given)}, but the worktree has no such document, or it is empty or over 2 MB.`,
});

export const writing: RoleHooks<z.infer<typeof documentAnswer>> = {
  async inspect(context, _task, answer) {
    const worktree = await readyWorktree(context);
    if (failed(worktree)) return worktree;
    const found = await findText(worktree.dir, answer.path);
    return found
      ? { answer: { ...answer, path: found.name }, facts: { document: found.name } }
      : missing(answer.path);
  },
};

export const designing: typeof writing = {
  briefing: ({ state }) => [
    state.facts.document === undefined
      ? `Write the design as \`${placeOf(state.work)}\`.`
      : 'Revise the design where it is: your last answer has its path.',
  ],
  async inspect(context, _task, answer) {
    const { services, state } = context;
    const worktree = await readyWorktree(context);
    if (failed(worktree)) return worktree;
    // The second place is where it lies if it was moved just before a crash.
    const found =
      (await findText(worktree.dir, answer.path)) ?? (await findText(worktree.dir, placeOf(state.work)));
    if (!found) return missing(answer.path);
    const old = await services.repository.readFile(
      state.work.baseCommit,
      path.posix.join(services.repository.prefix, found.name),
    );
    if (failed(old)) return old;
    const document = found.name.startsWith('docs/') || old !== undefined ? found.name : placeOf(state.work);
    if (document !== found.name) {
      await mkdir(path.dirname(path.join(worktree.dir, document)), { recursive: true });
      await move(path.join(worktree.dir, found.name), path.join(worktree.dir, document));
    }
    return { answer: { ...answer, path: document }, artifact: found.text, facts: { document } };
  },
};
