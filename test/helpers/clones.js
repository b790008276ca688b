// Helpers for tests of the `shared` setting. Each clone of a project has its own HOME, and so acts as another
// machine.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { makeProject } from './project.js';
import { bareEnvironment, git, scratchFolder, withSharedCompileCache } from './scratch.js';

const gitEnvironment = bareEnvironment();

/** Makes a clone that uses the project's remote, doubles and agent. `cloneOptions` go to `git clone`. */
export function cloneOf(project, ...cloneOptions) {
  const dir = path.join(scratchFolder('clone'), 'checkout');
  git(project.dir, 'clone', '-q', ...cloneOptions, `file://${project.bare}`, dir);
  const { HOME, TFLO_HOME, TMPDIR } = withSharedCompileCache(bareEnvironment());
  const options = (more) => ({ cwd: dir, env: { HOME, TFLO_HOME, TMPDIR, ...more?.env } });
  const memory = path.join(dir, '_bmad/memory/tflo');
  const stored = (name) => readFileSync(path.join(memory, name), 'utf8');
  const clone = {
    dir,
    memory,
    home: TFLO_HOME,
    env: { ...bareEnvironment(), ...project.env, HOME, TFLO_HOME, TMPDIR },
    run: (args, more) => project.run(args, options(more)),
    spawn: (args, more) => project.spawn(args, options(more)),
    expect: (code, args, more) => project.expect(code, args, options(more)),
    status: async (id = '1') => (await clone.expect(0, ['status', '--json', id])).json.tickets[0],
    stored,
    journal: (id = '1') => stored(`tickets/${id}/transitions.jsonl`).trim().split('\n').map(JSON.parse),
    archived: () =>
      existsSync(path.join(memory, 'archive')) ? readdirSync(path.join(memory, 'archive')) : [],
  };
  return clone;
}

/** Lists the remote's refs below `refs/tflo/`. */
export function sharedRefs({ bare }) {
  return git(bare, 'for-each-ref', '--format=%(refname:lstrip=2)', 'refs/tflo').split('\n').filter(Boolean);
}

export function sharedFiles({ bare }, ref) {
  return git(bare, 'ls-tree', '-r', '--name-only', `refs/tflo/${ref}`).split('\n');
}

/** Reads a ticket's `about.json` from the remote. Returns undefined while the ticket is not open there. */
export function readAboutFile({ bare }, id = '1') {
  try {
    return JSON.parse(git(bare, 'show', `refs/tflo/open/${id}:about.json`));
  } catch {
    return undefined;
  }
}

/** Searches every object that was ever pushed, even one that no ref points to. */
export function assertNeverPushed({ bare }, ...texts) {
  const all = git(bare, 'cat-file', '--batch-all-objects', '--batch-check=%(objectname) %(objecttype)');
  const blobs = all.match(/^\w+(?= (blob|commit)$)/gm);
  for (let start = 0; start < blobs.length; start += 10) {
    const shown = git(bare, 'show', '--no-patch', ...blobs.slice(start, start + 10));
    for (const text of texts) assert.ok(!shown.includes(text), `The remote was sent "${text}"`);
  }
}

/** Makes a claim expire, as if its owner had stopped renewing it. */
export function expireClaim({ bare }, name) {
  const ref = `refs/tflo/claims/${name}`;
  const claim = JSON.parse(git(bare, 'show', `${ref}:claim.json`));
  putFiles({ bare }, ref, { 'claim.json': JSON.stringify({ ...claim, expires: new Date(0).toISOString() }) });
}

/** Points a ref of the remote at a commit of these files. A value may be `{ mode, text }`. */
export function putFiles({ bare }, ref, files) {
  const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const changes = Object.entries(files).map(
    ([name, file]) => `M ${file.mode ?? '100644'} inline ${name}\n${data(file.text ?? file)}`,
  );
  const input = `commit ${ref}\ncommitter test <test@example.com> 0 +0000\n${data('Some files')}${changes.join('')}`;
  execFileSync('git', ['fast-import', '--quiet', '--force'], { cwd: bare, env: gitEnvironment, input });
}

/** A rule for the scripted agent: the developer writes one file, and then reports that it cannot go on. */
export const stuckDeveloper = {
  role: 'developer',
  call: 1,
  write: { 'half.txt': 'Begun.\n' },
  answer: { status: 'impossible', summary: 'No API.' },
};
export const twoSteps = { code: { steps: [{ role: 'clarifier' }, { role: 'developer' }] } };

export async function twoClones({ settings, ...options } = {}) {
  const project = await makeProject({
    settings: { shared: true, playbooks: twoSteps, ...settings },
    ...options,
  });
  return { project, first: cloneOf(project), second: cloneOf(project, '--depth=1') };
}
