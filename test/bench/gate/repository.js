// Turns a case into a real repository: `main` holds the base and stays checked out, `change` the commits.
import { rmSync } from 'node:fs';
import path from 'node:path';
import { git, makeRepository, scratchFolder, writeFiles } from '../../helpers/scratch.js';
import { jsTools } from '../../helpers/toolchains.js';
import { projects } from './corpus.js';
import { edited, flakyFolder, json } from './edits.js';

export const branch = 'change';

// A real folder of links, so that what the tools cache in node_modules stays in the worktree.
const linkTools = `mkdir -p node_modules && ln -sfn '${jsTools}'/* '${jsTools}/.bin' node_modules/`;

export function buildRepository(entry) {
  const project = projects[entry.project];
  const settings = { setup: project.tools ? linkTools : '', checks: project.checks, ...entry.settings };
  const flaky = scratchFolder('flaky');
  const onDisk = (files) =>
    Object.fromEntries(
      Object.entries(files).map(([name, text]) => [name, text.replaceAll(flakyFolder, flaky)]),
    );

  let files = edited({ ...project.files, 'tflo.json': json(settings) }, entry.base);
  const { dir } = makeRepository(onDisk(files), { remote: false });
  const ignored = git(dir, 'ls-files', '--others').split('\n').filter(Boolean);
  const local = Object.fromEntries(ignored.map((name) => [name, files[name]]));

  git(dir, 'switch', '-q', '-c', branch);
  for (const [index, edits] of entry.commits.entries()) {
    files = edited(files, edits);
    for (const name of Object.keys(edits)) rmSync(path.join(dir, name), { force: true });
    writeFiles(dir, onDisk(files));
    git(dir, 'add', '-A');
    git(dir, 'commit', '-q', '--allow-empty', '-m', `Change the shop, step ${index + 1}`);
  }
  const commit = git(dir, 'rev-parse', 'HEAD');
  git(dir, 'switch', '-q', 'main');
  // Leaving a branch that tracks an ignored file takes the person's own copy away.
  writeFiles(dir, local);
  return { dir, commit, settings, resetFlaky: () => writeFiles(flaky, { [commit]: '' }) };
}
