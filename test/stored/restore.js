import { execFileSync } from 'node:child_process';
import { makeProject } from '../helpers/project.js';
import { git } from '../helpers/scratch.js';
import { placeholdersOf, replaceEach } from './placeholders.js';

/** Recreates a fixture's project in a new folder. It has no worktrees. */
export async function restore({ main, commits, files }) {
  const project = await makeProject({ files: { 'tickets/1-sums.md': null } });
  const { dir, env } = project;
  execFileSync('git', ['fast-import', '--quiet', '--force'], { cwd: dir, env, input: commits });
  git(dir, 'reset', '-q', '--hard', main);
  git(dir, 'push', '-q', '--force', 'origin', 'main');
  const places = Object.entries(placeholdersOf(project));
  project.write(
    Object.fromEntries(Object.entries(files).map(([name, text]) => [name, replaceEach(text, places)])),
  );
  return project;
}
