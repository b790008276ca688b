import assert from 'node:assert/strict';
import { isUtf8 } from 'node:buffer';
import { execFileSync, spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { maxLogBytes, openCappedLog } from '../../../src/integrations/process/capture.ts';
import { parsePs, psColumns } from '../../../src/integrations/process/process-table.ts';
import { createRedactor, splittingLines, createTailBuffer } from '../../../src/support/text-streams.ts';
import { awakeClock } from '../../../src/support/time.ts';
import { findTree } from '../../../src/integrations/process/stop.ts';
import { registerSecret } from '../../../src/support/secrets.ts';
import { bareEnvironment, scratchFolder } from '../../helpers/scratch.js';

function feed(makeSink, chunks) {
  const given = [];
  const sink = makeSink((text) => given.push(text));
  for (const chunk of chunks) sink.write(chunk);
  sink.end();
  return given;
}

describe('a child’s output', () => {
  it('is redacted for a secret that JSON has escaped', () => {
    const secret = 'made-up"secret\\in-json';
    registerSecret(secret);
    assert.equal(feed(createRedactor, [...JSON.stringify([secret])]).join(''), '["[redacted]"]');
  });

  it('is redacted for a secret wherever the chunks are cut, and splits no character', () => {
    const secret = 'made-up secret-for-chunks';
    registerSecret(secret);
    const parts = fc.array(
      fc.constantFrom(secret, 'made-up', '\n', 'x'.repeat(4090), '🔥'.repeat(2050), 'y'),
    );
    const holds = (pieces, size) => {
      const text = pieces.join('');
      const given = feed(createRedactor, text.match(new RegExp(`[^]{1,${size}}`, 'gu')) ?? []);
      assert.equal(given.join(''), text.replaceAll(secret, '[redacted]'));
      assert.ok(given.every((piece) => piece.isWellFormed()));
    };
    fc.assert(fc.property(parts, fc.integer({ min: 5, max: 5000 }), holds), { seed: 1 });
  });

  it('is split into lines, each cut at the limit', () => {
    const lines = feed((onLine) => splittingLines(5, onLine), ['ab', 'c\r', '\n0123', '456789\n\nz']);
    assert.deepEqual(lines, ['abc', '01234', '', 'z']);
  });

  it('keeps its end without half a character', () => {
    const tail = createTailBuffer(5);
    for (const text of ['x'.repeat(50_000), '🔥🔥', '🔥']) tail.write(text);
    assert.deepEqual([tail.take(), tail.take()], ['🔥🔥', '']);
  });

  it('stays capped, with its start, its end and one gap, however often the log is reopened', async () => {
    const file = path.join(scratchFolder(), 'run.log');
    for (let run = 0; run < 6; run++) {
      const log = openCappedLog(file);
      log.write(`start ${run} ${'修'.repeat(300_000)} end ${run}`);
      await log.close();
      assert.ok(readFileSync(file).length <= maxLogBytes && isUtf8(readFileSync(file)));
    }
    assert.match(readFileSync(file, 'utf8').replaceAll('修', ''), /^start 0 \n\[…[^…]+…\]\n[^…]+ end 5$/);
  });
});

describe('time limits', () => {
  it('do not count the time that the machine slept', () => {
    let nowMs = 5000;
    const elapsedMs = awakeClock(() => nowMs);
    const readings = [50, 400, 8 * 3_600_000, 50].map((stepMs) => {
      nowMs += stepMs;
      return elapsedMs();
    });
    assert.deepEqual(readings, [50, 450, 500, 550]);
  });
});

describe('the tree of a process tag', () => {
  const own = 30;
  const row = (pid, parent, group, ...tags) => ({ pid, parent, group, started: '', tags });
  const machine = [row(1, 0, 1), row(20, 1, 20), row(own, 20, 20), row(21, 20, 20)];
  for (const [name, rows, query, expected] of [
    [
      'has tags below it, and not those that only begin alike',
      [row(40, 1, 40, 'x', 'm/1'), row(41, 1, 41, 'm2')],
      {},
      [40],
    ],
    ['has unmarked descendants', [row(42, 41, 42), row(41, 40, 41), row(40, 1, 40, 'm')], {}, [40, 41, 42]],
    ['has the group of a marked leader', [row(40, 1, 40, 'm'), row(41, 1, 40)], {}, [40, 41]],
    ['has not the group that a marked process merely sits in', [row(40, 1, 20, 'm')], {}, [40]],
    ['has the group of a known child', [row(41, 1, 40)], { leaders: [40] }, [41]],
    [
      'has a dead child’s group if a member is marked',
      [row(41, 1, 40, 'm'), row(42, 1, 40)],
      { deadLeaders: [40] },
      [41, 42],
    ],
    ['has not a dead child’s group otherwise', [row(41, 1, 40)], { deadLeaders: [40] }, []],
    ['has not the group of a reused id', [row(40, 1, 40), row(41, 40, 40, 'm')], { deadLeaders: [40] }, [41]],
    ['never has this process, an ancestor or their other children', [], { leaders: [1, 20, own] }, []],
  ]) {
    it(name, () => {
      const tree = findTree(
        [...machine, ...rows],
        { processTag: 'm', leaders: [], deadLeaders: [], ...query },
        own,
      );
      assert.deepEqual(tree.map(({ pid }) => pid).sort(), expected);
    });
  }
});

describe('the output of ps', () => {
  it('is read in macOS’s layout', () => {
    const rows = parsePs(
      [
        '    1     0     1 Ss   Mon Mar  2 09:00:01 2026     /sbin/launchd',
        '  501     1   501 S+   Sat Mar 28 15:00:00 2026     node a b.js TFLO_MARKERS=outer m/1.0/run-1 HOME=/Users/a b',
        '  502   501   501 Z    Sat Mar 28 15:00:00 2026     <defunct>',
        '  503   501   501 R    Sat Mar 28 15:00:00 2026     git NOT_TFLO_MARKERS=x TFLO_MARKERS=m',
      ].join('\n'),
    );
    assert.deepEqual(
      rows.map(({ pid, parent, group, tags }) => [pid, parent, group, tags]),
      [
        [1, 0, 1, []],
        [501, 1, 501, ['outer', 'm/1.0/run-1']],
        [503, 501, 501, ['m']],
      ],
    );
  });

  it('is read as this machine’s ps prints it', () => {
    const env = bareEnvironment({ TFLO_MARKERS: 'one two/3', AFTER: 'x' });
    const child = spawn(process.execPath, ['-e', 'process.stdin.resume()'], { env, detached: true });
    const withEnvironment = process.platform === 'linux' ? 'eww' : '-Eww';
    const text = execFileSync('ps', [withEnvironment, '-o', psColumns, '-p', child.pid], {
      env,
      encoding: 'utf8',
    });
    child.stdin.end();
    const [{ pid, parent, group, tags }] = parsePs(text);
    assert.deepEqual([pid, parent, group, tags], [child.pid, process.pid, child.pid, ['one', 'two/3']]);
  });
});
