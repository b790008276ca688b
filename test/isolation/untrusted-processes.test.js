// `runUntrusted` is wrapped so that it sets a variable. Each of the project's programs records whether it got
// that variable, so a program that tflo starts in any other way shows up in the log without it.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { closeProjects, makeShortProject } from '../helpers/project.js';
import { writeScript } from '../helpers/git-fixture.js';
import { runInProcess } from '../helpers/in-process.js';
import { scratchFolder } from '../helpers/scratch.js';

describe('the untrusted processes of a whole ticket', () => {
  afterEach(closeProjects);

  it('all start through `runUntrusted`, which knows their kind and their worktree', async () => {
    const log = path.join(scratchFolder('log'), 'started.tsv');
    const record = (name) =>
      `printf '%s\\t%s\\t%s\\t%s\\n' ${name} "$SEEN_KIND" "$SEEN_WORKTREE" "$(git rev-parse --show-toplevel)" >> '${log}'`;
    const project = await makeShortProject({
      online: 'github',
      // In a subfolder, a process's working folder differs from the root of its worktree.
      subfolder: 'shop',
      script: ['developer', 'reviewer'].map((role) => ({ role, run: record(role) })),
      settings: {
        setup: record('setup'),
        build: record('build'),
        services: { up: record('up'), down: record('down') },
        checks: { test: `${record('test')} && node test.js` },
      },
    });
    for (const hook of ['pre-commit', 'commit-msg', 'post-commit', 'post-checkout', 'pre-push'])
      writeScript(path.join(project.dir, '../.git/hooks', hook), record(hook));

    let output = '';
    const exitCode = await runInProcess(['start'], {
      cwd: project.dir,
      env: project.env,
      signal: new AbortController().signal,
      onOutput: (_stream, text) => (output += text),
      wrapProcesses: (real) => ({
        ...real,
        runUntrusted: (spec) =>
          real.runUntrusted({
            ...spec,
            env: { ...spec.env, SEEN_KIND: spec.kind, SEEN_WORKTREE: spec.worktree },
          }),
      }),
    });
    assert.equal(exitCode, 0, output);

    const started = readFileSync(log, 'utf8')
      .trimEnd()
      .split('\n')
      .map((line) => line.split('\t'));
    // `post-checkout` is absent, because tflo's other git commands run no hooks.
    assert.deepEqual([...new Set(started.map(([name, kind]) => `${name}: ${kind}`))].sort(), [
      'build: build',
      'commit-msg: git-hook',
      'developer: agent',
      'down: service',
      'post-commit: git-hook',
      'pre-commit: git-hook',
      'pre-push: git-hook',
      'reviewer: agent',
      'setup: setup',
      'test: check',
      'up: service',
    ]);
    for (const [name, , declared, actual] of started) {
      assert.equal(declared, actual, `the worktree of ${name}`);
      assert.notEqual(actual, path.dirname(project.dir), `${name} ran in the checkout`);
    }
  });
});
