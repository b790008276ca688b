import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { appendEntry, repairJournal, readJournal } from '../../src/store/journal.ts';
import { lockOwner, tryLock } from '../../src/support/lock.ts';
import { claim, run } from '../helpers/state-machine.js';
import { bareEnvironment, projectRoot, scratchFolder } from '../helpers/scratch.js';

describe('the journal', () => {
  const entries = JSON.parse(JSON.stringify(run(claim({ title: '合計 🔥' })).slice(0, 3)));
  const lines = entries.map((entry) => `${JSON.stringify(entry)}\n`);
  const fileWith = (content) => {
    const file = path.join(scratchFolder(), 'transitions.jsonl');
    writeFileSync(file, content);
    return file;
  };

  it('loses only its last line when it is cut at any byte of that', async () => {
    const whole = Buffer.from(lines.slice(0, 2).join(''));
    const file = fileWith('');
    for (let length = Buffer.byteLength(lines[0]); length <= whole.length; length++) {
      writeFileSync(file, whole.subarray(0, length));
      assert.equal((await readJournal(file)).entries.length, length < whole.length - 1 ? 1 : 2);
    }
  });

  const mendable = {
    'half a line': [lines[0] + lines[1] + lines[2].slice(0, 40), lines[2].slice(0, 40)],
    'zeros from a power cut': [`${lines[0] + lines[1]}\0\0\0\0"}\n`, '\0\0\0\0"}\n'],
    'no final line end': [lines[0] + lines[1].trimEnd(), undefined],
    'CRLF and a byte-order mark': [`\uFEFF${(lines[0] + lines[1]).replaceAll('\n', '\r\n')}`, undefined],
  };
  for (const [name, [content, torn]] of Object.entries(mendable)) {
    it(`can be appended to after ${name}`, async () => {
      const file = fileWith(content);
      const aside = await repairJournal(file, await readJournal(file));
      await appendEntry(file, entries[2]);
      assert.deepEqual(
        [(await readJournal(file)).entries, aside && readFileSync(aside, 'utf8')],
        [entries, torn],
      );
    });
  }

  const damaged = {
    'a cut line in the middle': [
      `${lines[0]}${lines[1].slice(0, 40)}\n${lines[2]}`,
      /line 2 is not a journal entry/,
    ],
    'a missing line': [lines[0] + lines[2], /line 2 is entry 3 where entry 2 belongs/],
    'a whole last line of the wrong shape': [`${lines[0]}{"v":1}\n`, /line 2 is not/],
    'something else altogether': ['hello', /line 1 is not/],
    'a newer format': [`${lines[0]}{"v":2}\n`, /newer tflo/],
  };
  for (const [name, [content, cause]] of Object.entries(damaged)) {
    it(`is refused with ${name}`, async () =>
      assert.match((await readJournal(fileWith(content))).cause, cause));
  }
});

describe('a lock', () => {
  const inAnotherProcess = (body, ...args) =>
    spawn(
      process.execPath,
      [
        '--import=tsx',
        '--input-type=module',
        '-e',
        `import * as lock from './src/support/lock.ts'; import fs from 'node:fs'; ${body}`,
        ...args,
      ],
      { cwd: projectRoot, env: bareEnvironment(), stdio: ['ignore', 'pipe', 'inherit'] },
    );

  it('has one holder at a time, among processes and within one', async () => {
    const folder = scratchFolder();
    const counter = path.join(scratchFolder(), 'counter');
    writeFileSync(counter, '0');
    const body = `const [, folder, file] = process.argv;
      const add = async () => fs.promises.writeFile(file, String(Number(await fs.promises.readFile(file, 'utf8')) + 1));
      await Promise.all(Array.from({ length: 8 }, () => lock.withLock(folder, add)));`;
    await Promise.all([1, 2, 3].map(() => once(inAnotherProcess(body, folder, counter), 'exit')));
    assert.equal(readFileSync(counter, 'utf8'), '24');
  });

  it('is taken at once from a dead owner, and never from a sleeping one', async () => {
    const folder = scratchFolder();
    const owner = inAnotherProcess(
      'await lock.tryLock(process.argv[1]); console.log("held"); setTimeout(() => {}, 60000);',
      folder,
    );
    try {
      await once(owner.stdout, 'data');
      owner.kill('SIGSTOP');
      assert.deepEqual(
        [await tryLock(folder), await lockOwner(folder)],
        [{ ownerPid: owner.pid }, owner.pid],
      );
    } finally {
      owner.kill('SIGKILL');
    }
    await once(owner, 'exit');
    await tryLock(folder);
    assert.equal(await lockOwner(folder), process.pid);
  });

  it("is not kept by a stranger that has the dead owner's process id", async () => {
    const folder = scratchFolder();
    writeFileSync(path.join(folder, `${process.ppid}-0000000000-aa.held`), '');
    assert.equal('release' in (await tryLock(folder)), true);
  });
});
