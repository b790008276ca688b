import { execFileSync } from 'node:child_process';
import { makeProject } from '../helpers/flow.js';
import { git } from '../helpers/scratch.js';
import { placesOf, swap } from './places.js';

/** Recreates a fixture's project in a new folder. It has no worktrees. */
export async function restore({ main, commits, files }) {
  const project = await makeProject({ files: { 'tickets/1-sums.md': null } });
  const { dir, env } = project;
  execFileSync('git', ['fast-import', '--quiet', '--force'], { cwd: dir, env, input: commits });
  git(dir, 'reset', '-q', '--hard', main);
  git(dir, 'push', '-q', '--force', 'origin', 'main');
  const places = Object.entries(placesOf(project));
  project.write(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, swap(text, places)])));
  return project;
}
