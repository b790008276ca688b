import { failed } from '../../model/failure.ts';
import type { SubmoduleWork, Worktree } from '../../model/ports/worktrees.ts';
import { shortId } from '../../support/text.ts';
import { blocked, type Obstacle } from '../context.ts';

const maxFilesNamed = 5;

/**
 * Escalates if there is unpushed work inside a submodule. A pull request would silently lack that work, or
 * point to a commit that nobody can fetch.
 */
export async function askAboutSubmodules(worktree: Worktree): Promise<Obstacle> {
  const found = await worktree.submoduleWork();
  if (failed(found)) return found;
  return found.length === 0 ? undefined : blocked('submodule', found.map(describeSubmodule).join(' '));
}

function describeSubmodule({ path, isCheckedOut, files, unpushed }: SubmoduleWork): string {
  const more = files.length > maxFilesNamed ? ` and ${files.length - maxFilesNamed} more` : '';
  const names = files.slice(0, maxFilesNamed).join(', ') + more;
  if (!isCheckedOut)
    return `The submodule ${path} is not initialised, but files were written in it: ${names}.`;
  const problems = [
    ...(unpushed === undefined ? [] : [`is at the commit ${shortId(unpushed)}, which is not on its remote`]),
    ...(files.length === 0 ? [] : [`has uncommitted changes: ${names}`]),
  ];
  return `The submodule ${path} ${problems.join(', and ')}.`;
}
