import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { assessModelError, classifyError } from '../../../src/integrations/agents/acp/errors.ts';
import { findRefusal } from '../../../src/integrations/agents/acp/permissions.ts';
import { scratchFolder } from '../../helpers/scratch.js';
import { setUp } from './process-fixture.js';

describe('what an ACP agent may do', () => {
  const [cwd, scratch, attached] = ['work', 'scratch', 'attached'].map(scratchFolder);
  symlinkSync(attached, path.join(cwd, 'link'));
  const rules = { cwd, scratch, writes: true, readable: [attached], deny: ['git push', 'gh'] };
  const may = (call, changes) => findRefusal({ paths: [], ...call }, { ...rules, ...changes }) === undefined;
  const runnable = (lines, changes) => lines.filter((command) => may({ kind: 'execute', command }, changes));

  it('finds a denied command wherever a line runs it', () => {
    const lines = [
      ...[
        'git push',
        'git  "push" origin',
        '/usr/bin/git -C . push',
        'gh.cmd pr list',
        'Git.EXE push',
        'ls && gh',
        'ls\ngh',
        'ls | gh',
        '(gh)',
      ],
      ...[
        'A=1 env B=2 gh',
        'timeout 5 git push',
        'if true; then gh; fi',
        'echo `gh`',
        'echo "a $(gh pr list)"',
      ],
      ...['bash -lc "ls; git push"', 'git \\\n push', "cat <<'END'\nit's\nEND\ngh 'x'", 'gh>out', 'gh 2>&1'],
    ];
    assert.deepEqual(runnable(lines), []);
  });

  it('lets a line through that only mentions one', () => {
    const lines = [
      'ghc x',
      'echo gh',
      'git log --grep push',
      'git -C sub log --grep push',
      'echo "a; git push"',
      'cat > a <<END\ngh pr\nEND',
    ];
    assert.deepEqual(runnable(lines), lines);
  });

  it('runs a line of allowed commands, and nothing more', () => {
    const good = [
      'npm test',
      'npm test -- -g "a; b" 2>&1 | grep x',
      'cd src && npm test >/dev/null',
      'git log',
    ];
    const bad = [
      ...[
        'npm testing',
        'npm install',
        'npm test; rm x',
        'npm test & rm x',
        'npm test > a',
        'npm test $(rm x)',
      ],
      ...['npm test "`rm x`"', 'A=1 npm test', 'cd .. && npm test', 'cd && npm test', 'git push', ''],
      ...["npm test # it's\nrm x # it's", 'npm test >/dev/null.txt'],
    ];
    assert.deepEqual(
      runnable([...good, ...bad], { writes: false, allow: ['npm test', 'grep', 'git'] }),
      good,
    );
  });

  for (const [name, call, changes, isGranted] of [
    ['an edit in the worktree', { kind: 'edit', paths: ['new/a.js'] }, {}, true],
    ['an edit in the scratch folder', { kind: 'edit', paths: [path.join(scratch, 'a')] }, {}, true],
    ['an edit that names no file', { kind: 'edit' }, {}, false],
    ['an edit of git’s own files', { kind: 'edit', paths: ['.git'] }, {}, false],
    ['an edit through a link that leads out', { kind: 'edit', paths: ['link/new/a'] }, {}, false],
    ['a move out of the worktree', { kind: 'move', paths: ['a', '../a'] }, {}, false],
    ['a deletion in a read-only step', { kind: 'delete', paths: ['a'] }, { writes: false }, false],
    ['a command in a read-only step', { kind: 'execute', command: 'ls' }, { writes: false }, false],
    ['reading an attachment', { kind: 'read', paths: [path.join(attached, 'a')] }, { writes: false }, true],
    ['reading elsewhere in a read-only step', { kind: 'read', paths: ['../a'] }, { writes: false }, false],
    ['the web, by default', { kind: 'fetch' }, {}, false],
    ['the web, for a step that browses', { kind: 'fetch' }, { web: true, writes: false }, true],
    ['a change of mode', { kind: 'switch_mode' }, {}, false],
    ['an unknown tool', {}, {}, true],
    ['an unknown tool beside an allow list', {}, { allow: ['ls'] }, false],
  ]) {
    it(`${isGranted ? 'grants' : 'refuses'} ${name}`, () => assert.equal(may(call, changes), isGranted));
  }
});

describe('the errors of an ACP agent', () => {
  for (const [message, code, kind] of [
    ['Gemini API key is missing or not configured.', -32000, 'login'],
    ['HTTP 400: API key not valid. Please pass a valid API key.', 400, 'login'],
    ['Authentication failed with provider (HTTP 401).', 0, 'login'],
    ['{"error":{"code":429,"message":"Resource has been exhausted (e.g. check quota)."}}', 0, 'rate-limit'],
    ['HTTP 429: You have exhausted your daily quota on this model.', 429, 'usage-limit'],
    ['Your credit balance is too low.', -32603, 'billing'],
    ['retried 5 times (total retry wait time: 15.73 seconds) Last error: 500 Oops', 0, 'network'],
    ["Internal error: You've hit your session limit · resets 3:40pm (Europe/Madrid)", -32603, 'usage-limit'],
    ['HTTP 429: Your project has exceeded its monthly spending cap.', 429, 'billing'],
    ['Cannot connect to API', -32603, 'network'],
    ['HTTP 404: The model is not found.', 404, undefined],
    ['Line 429 of the settings is wrong.', -32603, undefined],
  ]) {
    it(`takes "${message}" for ${kind ?? 'no obstacle'}`, () => {
      assert.equal(classifyError(message, code)?.kind, kind);
    });
  }

  it('waits for two short retries, but no third and no long one', () => {
    const judge = (seconds, count) => assessModelError(`Rate limited. Retrying in ${seconds}s...`, count, 0);
    const verdicts = [judge(5, 2), judge(5, 3), judge(60, 1)];
    assert.deepEqual(
      verdicts.map(({ isHopeless }) => isHopeless),
      [false, true, true],
    );
    assert.equal(verdicts[2].obstacle.retryAt, '1970-01-01T00:01:00.000Z');
  });
});

describe('a process that is talked to', () => {
  it('answers while it runs, and drops what is sent once it has gone', async () => {
    let send;
    const { ended, stdout } = await setUp().run('read a; echo "got $a"; read b; echo "got $b"', {
      onStart: (given) => (send = given)('one\n'),
      onLine: () => send('two\n'),
    });
    send('three\n');
    assert.deepEqual([ended, stdout], ['exited', 'got one\ngot two\n']);
  });

  it('is stopped if it leaves megabytes unread', async () => {
    const onStart = (send) =>
      Array(20)
        .fill('x'.repeat(1024 * 1024))
        .forEach(send);
    assert.equal((await setUp().run('sleep 100', { onStart })).ended, 'flooded');
  });
});
