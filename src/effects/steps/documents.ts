// For tickets that deliver a document: writes it into the worktree, or finds the one that an agent wrote.
import { mkdir, realpath, stat } from 'node:fs/promises';
import path from 'node:path';
import type * as z from 'zod';
import { failed, type Result } from '../../model/failure.ts';
import type { RunSpec } from '../../model/state.ts';
import type { documentAnswer } from '../../playbooks/roles/documents.ts';
import { exists, ifExists, isInside, move, readIfExists } from '../../support/files.ts';
import { refuseLinkOut, writeInside } from '../../support/paths.ts';
import { oneLine } from '../../support/text.ts';
import type { EffectContext } from '../context.ts';
import type { StepResult } from '../stored-artifacts.ts';
import { readyWorktree } from '../worktree/acquire.ts';
import type { RoleHooks } from './role-hooks.ts';

const maxDocumentBytes = 2 * 1024 * 1024;

const documentPath = ({ type, branch }: RunSpec) => `docs/${type}/${branch}.md`;

export async function deliverDocument(context: EffectContext, text: string): Promise<Result<StepResult>> {
  const worktree = await readyWorktree(context);
  if (failed(worktree)) return worktree;
  const { work } = context.state;
  const document = documentPath(work);
  const file = path.join(worktree.dir, document);
  // The last attempt's document is committed, so an uncommitted change is a person's and must be saved.
  const isClean = !(await exists(file)) || (await worktree.isClean());
  const branch = isClean === false ? await worktree.saveAside() : isClean;
  if (failed(branch)) return branch;
  if (typeof branch === 'string')
    context.notify(`${document} is being rewritten. The edits so far are on the branch ${branch}.`);
  const titled = text.replace(/^# .*/, (heading) => `${heading}: ${oneLine(work.title)}`);
  await writeInside(worktree.root, file, titled);
  return { summary: `Wrote ${document}`, facts: { document } };
}

/** Reads a non-empty file that an agent named, but only if it is inside `dir` once links are resolved. */
export async function readTextInside(
  dir: string,
  givenPath: string,
): Promise<{ name: string; text: string } | undefined> {
  const file = givenPath.includes('\0')
    ? undefined
    : await ifExists(realpath(path.resolve(dir, givenPath.replaceAll('\\', '/'))));
  const root = await ifExists(realpath(dir));
  if (file === undefined || root === undefined || !isInside(root, file)) return undefined;
  const stats = await stat(file);
  const text = stats.isFile() && stats.size <= maxDocumentBytes ? await readIfExists(file) : undefined;
  return text?.trim() ? { name: path.relative(root, file).replaceAll(path.sep, '/'), text } : undefined;
}

const missingDocument = (givenPath: string) => ({
  problem: `"path" names ${oneLine(givenPath)}, but the worktree has no such document, or it is empty or over 2 MB.`,
});

export const writerHooks: RoleHooks<z.infer<typeof documentAnswer>> = {
  async inspect(context, _task, answer) {
    const worktree = await readyWorktree(context);
    if (failed(worktree)) return worktree;
    const found = await readTextInside(worktree.dir, answer.path);
    return found
      ? { answer: { ...answer, path: found.name }, facts: { document: found.name } }
      : missingDocument(answer.path);
  },
};

export const designerHooks: typeof writerHooks = {
  briefing: ({ state }) => [
    state.facts.document === undefined
      ? `Write the design as \`${documentPath(state.work)}\`.`
      : 'Revise the design where it is: your last answer has its path.',
  ],
  async inspect(context, _task, answer) {
    const { services, state } = context;
    const worktree = await readyWorktree(context);
    if (failed(worktree)) return worktree;
    // The document is at the second path if this hook moved it there just before a crash.
    const found =
      (await readTextInside(worktree.dir, answer.path)) ??
      (await readTextInside(worktree.dir, documentPath(state.work)));
    if (!found) return missingDocument(answer.path);
    const file = path.posix.join(services.repository.prefix, found.name);
    const textOnBase = await services.repository.readFile(state.work.baseCommit, file);
    if (failed(textOnBase)) return textOnBase;
    const document =
      found.name.startsWith('docs/') || textOnBase !== undefined ? found.name : documentPath(state.work);
    if (document !== found.name) {
      const folder = path.dirname(path.join(worktree.dir, document));
      await refuseLinkOut(worktree.root, folder);
      await mkdir(folder, { recursive: true });
      await move(path.join(worktree.dir, found.name), path.join(worktree.dir, document));
    }
    return { answer: { ...answer, path: document }, artifact: found.text, facts: { document } };
  },
};
