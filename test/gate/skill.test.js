import assert from 'node:assert/strict';
import { chmodSync, existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { denialJudgeFor } from '../../src/api/wiring/denials.ts';
import { createProcesses } from '../../src/api/wiring/processes.ts';
import { proofOfHookRefusal, withoutReview } from '../../src/gate/gate.ts';
import { skillNameFault } from '../../src/gate/skill/name.ts';
import { deniedFailure } from '../../src/model/denials.ts';
import { runSkillScripts } from '../../src/gate/skill/scripts.ts';
import { structureFaults } from '../../src/gate/skill/structure.ts';
import { assertFails, newScope, ok, read } from '../helpers/git-fixture.js';
import { bareEnvironment, barePath, eventually, scratchFolder, writeFiles } from '../helpers/scratch.js';
import { faultsOf, proofOf, statuses } from './work-fixture.js';

const manifest = ({ name = 'pdf-forms', description = 'Fills in forms.', body = '# Forms\n' } = {}) => ({
  'SKILL.md': `---\nname: ${name}\ndescription: ${description}\n---\n${body}`,
});

function skillOf(files) {
  const dir = path.join(scratchFolder('skill'), 'pdf-forms');
  writeFiles(dir, files);
  return dir;
}

function assertMatches(found, expected) {
  assert.equal(found.length, expected.length, found.join('\n'));
  expected.forEach((pattern, index) => assert.match(found[index], pattern));
}

describe("a skill's structure", () => {
  const faults = async (dir) =>
    (await structureFaults(dir)).map(({ file, line = '', problem }) => `${file}:${line} ${problem}`);

  it('refuses a page that is nested too deeply to parse', async () => {
    const dir = skillOf(manifest({ body: `${'- '.repeat(50_000)}a\n` }));
    assertMatches(await faults(dir), [/SKILL\.md nests lists or quotes more than 100 deep at line \d/]);
  });

  it('has a plain name', () => {
    const good = ['a', '3d', 'pdf-forms-2', 'a'.repeat(64)];
    const bad = ['', 'Pdf', '-a', 'a-', 'a--b', 'a_b', 'é', '../a', 'a\n', 'a'.repeat(65)];
    assert.deepEqual([...good, ...bad].filter(skillNameFault), bad);
  });

  const cases = [
    [
      'a BOM, CRLF and a folded description',
      {
        'SKILL.md':
          '\uFEFF---\r\nname: "pdf-forms"\r\ndescription: >\r\n  Use: often\r\nlicense: MIT\r\n---\r\n',
      },
    ],
    [
      'the longest description and body',
      manifest({ description: '😀'.repeat(1024), body: 'a\n'.repeat(499) }),
    ],
    [
      'links that resolve',
      {
        ...manifest({ body: '[a](ref/a%20b.md#x) [b](ref/) [c](https://a.io) `[d](no.md)`' }),
        'ref/a b.md': '[up](../SKILL.md)',
      },
    ],
    ['no folder', {}, /^\.: The folder pdf-forms does not exist/],
    ['no SKILL.md', { 'skill.md': 'a' }, /^SKILL.md: SKILL.md is missing/],
    ['no front matter', { 'SKILL.md': '# Forms\n' }, /:1 SKILL.md must begin with front matter/],
    ['unclosed front matter', { 'SKILL.md': '---\nname: pdf-forms\n' }, /must begin with front matter/],
    ['empty front matter', { 'SKILL.md': '---\n---\n' }, /must have a name/, /must have a description/],
    ['bad YAML', manifest({ description: 'Use when: asked' }), /:3 .*not valid YAML/],
    ['a bad name', manifest({ name: 'PDF' }), /:2 SKILL.md .*"PDF" is not/],
    ['another name', manifest({ name: 'forms' }), /:2 .*same as its folder's, "pdf-forms"/],
    ['a blank description', manifest({ description: '" "' }), /:3 .*of 0 characters/],
    ['a list for a description', manifest({ description: '[a]' }), /description .*as text/],
    [
      'too much',
      manifest({ description: 'a'.repeat(1025), body: 'a\n'.repeat(500) }),
      /1025 char/,
      /:504 .*500 lines/,
    ],
    [
      'links that do not resolve',
      { ...manifest({ body: '[a](no.md)\n[b](/SKILL.md)' }), 'ref/a.md': '[c](../../pdf-forms/SKILL.md)' },
      /^SKILL.md:5 .*no such file/,
      /^SKILL.md:6 .*outside/,
      /^ref\/a.md:1 .*outside/,
    ],
    [
      'too many files',
      Object.fromEntries(Array.from({ length: 2001 }, (_, index) => [index, ''])),
      /more than 2000/,
    ],
  ];
  for (const [name, files, ...expected] of cases)
    it(`${expected.length > 0 ? 'is invalid' : 'is valid'} with ${name}`, async () =>
      assertMatches(await faults(skillOf(files)), expected));

  it('has no symbolic link, and follows none', async () => {
    const dir = skillOf({ ...manifest(), 'ref/a.txt': '' });
    symlinkSync('..', path.join(dir, 'ref/loop'));
    assertMatches(await faults(dir), [/^ref\/loop: ref\/loop is a symbolic link/]);
    const link = path.join(scratchFolder(), 'pdf-forms');
    symlinkSync(skillOf(manifest()), link);
    assertMatches(await faults(`${link}/`), [/The folder pdf-forms is a symbolic link/]);
  });
});

describe("a skill's scripts", () => {
  function run(dir, { env, ...more } = {}) {
    const logs = scratchFolder('logs');
    return runSkillScripts({
      dir,
      scratch: path.join(scratchFolder(), 'not', 'yet'),
      processes: createProcesses({ env: bareEnvironment(env), recordsDir: scratchFolder('records') }),
      denials: denialJudgeFor({}, undefined, { isSandboxed: false }),
      scope: newScope(),
      timeoutMs: 60_000,
      logFile: (name) => path.join(logs, name),
      onActivity() {},
      ...more,
    });
  }

  it('end with what the failing ones were denied, if that may be why they failed', async () => {
    const dir = skillOf({
      'a.test.sh': 'echo a.test; exit 1',
      'b.test.sh': 'echo b.test',
      'c.test.sh': 'echo c.test; exit 1',
    });
    const real = createProcesses({ env: bareEnvironment(), recordsDir: scratchFolder('records') });
    async function runUntrusted(spec) {
      const result = await real.runUntrusted(spec);
      return { ...result, denials: [{ setting: 'hosts', target: result.output.trim() }] };
    }
    const denials = { recordAsHarmless() {}, explain: deniedFailure };
    const { cause } = await run(dir, { processes: { ...real, runUntrusted }, denials });
    assert.match(cause, /^The skill's tests tried to reach a.test and c.test\./);
  });

  it('all run, at the top of a fresh copy, whatever they are called', async () => {
    const dir = skillOf({
      '-x $(touch y).test.sh': '[[ ! -e made && ! -e y ]] && touch made && ./tool',
      'deep/er/b.test.sh': 'echo "$PWD"; echo "$TMPDIR"; touch "$TMPDIR/a" && exit 3',
      'other.sh': 'exit 1',
      tool: '#!/bin/sh\necho ran',
    });
    chmodSync(path.join(dir, 'tool'), 0o755);
    const scratch = scratchFolder();
    writeFiles(scratch, { 'pdf-forms/mine': 'kept' });
    ok(await run(dir, { scratch }));
    const runs = ok(await run(dir, { scratch }));
    assert.deepEqual(
      runs.map(({ command, exitCode, passed }) => [command, exitCode, passed]),
      [
        ["bash './-x $(touch y).test.sh'", 0, true],
        ['bash deep/er/b.test.sh', 3, false],
      ],
    );
    const [top, temporary] = runs[1].output.split('\n');
    assert.ok([top, temporary].every((folder) => folder.startsWith(`${scratch}/`)));
    assert.deepEqual(
      [
        runs[0].output,
        path.basename(top),
        read(top, 'made'),
        read(dir, 'made'),
        read(scratch, 'pdf-forms/mine'),
      ],
      ['ran', 'pdf-forms', '', undefined, 'kept'],
    );
  });

  it('fail if they hang or flood', async () => {
    const [hung] = ok(
      await run(skillOf({ 'a.test.sh': 'trap "exit 0" TERM; sleep 600 & wait' }), { timeoutMs: 500 }),
    );
    const [flood] = ok(await run(skillOf({ 'a.test.sh': 'while :; do printf "%9999s\\n" a; done' })));
    assert.deepEqual([hung.passed, hung.exitCode, flood.passed], [false, undefined, false]);
    assert.match(hung.output, /timed out/);
    assert.match(flood.output, /printed without end/);
    assert.ok(flood.output.length < 10_000);
  });

  it('can be cancelled', async () => {
    const [stop, marks] = [new AbortController(), scratchFolder()];
    const running = run(skillOf({ 'a.test.sh': `touch ${marks}/a; sleep 600` }), {
      scope: newScope(stop.signal),
    });
    await eventually('the script', () => existsSync(path.join(marks, 'a')));
    stop.abort();
    assertFails(await running, 'cancelled', /stopped/);
  });

  it('fall back on sh, and need one of the two', async () => {
    const [dir, env] = [skillOf({ 'a.test.sh': 'true' }), { PATH: scratchFolder('bin') }];
    assertFails(await run(dir, { env }), 'missing', /Install bash/);
    assert.deepEqual(await run(skillOf(manifest()), { env }), []);
    symlinkSync(path.join(barePath, 'sh'), path.join(env.PATH, 'sh'));
    const [{ command, passed }] = ok(await run(dir, { env }));
    assert.deepEqual([command, passed], ['sh a.test.sh', true]);
  });

  it('are not blamed for a shell that cannot start', async () => {
    const env = { PATH: scratchFolder('bin') };
    writeFiles(env.PATH, { bash: `#!${env.PATH}/gone\n` });
    chmodSync(path.join(env.PATH, 'bash'), 0o755);
    assertFails(await run(skillOf({ 'a.test.sh': 'true' }), { env }), 'missing', /could not be started/);
  });

  it('need a skill, and scratch that lies outside it', async () => {
    const dir = skillOf(manifest());
    assertFails(await run(dir, { scratch: path.join(dir, 'tmp') }), 'usage', /overlaps/);
    assert.deepEqual(readdirSync(dir), ['SKILL.md']);
    assertFails(await run(skillOf({})), 'missing', /no skill at/);
  });
});

describe('gate: a skill', () => {
  const folder = '.agents/skills/pdf-forms';
  const within = (files, top = folder) =>
    Object.fromEntries(Object.entries(files).map(([name, text]) => [`${top}/${name}`, text]));
  const prove = (edits, more) =>
    proofOf({ 'app/a.js': 'const a = 1;\n', '.gitignore': '*.log\n' }, edits, {
      skill: { folder, scratch: scratchFolder() },
      settings: { checks: { test: 'false' } },
      ...more,
    });

  it('is proven by its own rules, with no reviewer', async () => {
    const edits = within({ ...manifest(), 'a.test.sh': 'test -f SKILL.md' }, `app/${folder}`);
    const proof = withoutReview(await prove(edits, { subfolder: 'app' }), 'as none is needed');
    assert.deepEqual(statuses(proof), [
      'changes passed',
      'secrets passed',
      'protected passed',
      'skill passed',
    ]);
    const [{ command, exitCode, on }] = proof.rules.at(-1).runs;
    assert.deepEqual([proof.pass, command, exitCode, on], [true, 'bash a.test.sh', 0, 'the commit']);
  });

  const cases = [
    [
      'a failing script',
      within({ ...manifest(), 't/a.test.sh': 'exit 2' }),
      /pdf-forms\/t\/a.test.sh \| .*exited with 2/,
    ],
    [
      'a link to a file that git ignores',
      within({ ...manifest({ body: '[a](a.log)' }), 'a.log': '', 'a.test.sh': 'exit 2' }),
      /pdf-forms\/SKILL.md:5 /,
    ],
    [
      'a file moved in from outside',
      { ...within({ ...manifest(), 'a.js': 'const a = 1;\n' }), 'app/a.js': null },
      /^skill \| app\/a.js /,
    ],
    [
      'a change to another skill',
      { ...within(manifest()), [`${folder}-2/SKILL.md`]: 'a' },
      /^protected .*forms-2/,
      /^skill .*forms-2/,
    ],
  ];
  for (const [name, edits, ...expected] of cases)
    it(`is stopped by ${name}`, async () => assertMatches(faultsOf(await prove(edits)), expected));

  it('is stopped by a committed symbolic link', async () => {
    const prepare = (dir) => {
      mkdirSync(path.join(dir, folder), { recursive: true });
      symlinkSync('../../../app', path.join(dir, folder, 'app'));
    };
    assertMatches(faultsOf(await prove(within(manifest()), { prepare })), [/app is a symbolic link/]);
  });

  it('is stopped by a commit hook', () => {
    const proof = proofOfHookRefusal({ base: 'a', commit: 'b', skill: { folder } }, 'pre-commit', 'No.');
    assert.deepEqual([proof.pass, statuses(proof).at(-1)], [false, 'checks failed']);
  });
});
