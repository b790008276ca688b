import assert from 'node:assert/strict';
import { appendFileSync, mkdirSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { followJournal } from '../../src/api/use-cases/follow.ts';
import { readTail } from '../../src/store/journal-tail.ts';
import { readJournal } from '../../src/store/journal.ts';
import { layoutOf } from '../../src/store/layout.ts';
import { routineMessages } from '../../src/model/progress.ts';
import { claim, run } from '../helpers/state-machine.js';
import { scratchFolder } from '../helpers/scratch.js';

describe('a long journal', () => {
  const [first] = run(claim());
  const line = (seq, message = `合計 ${seq}`) =>
    `${JSON.stringify({ ...first, seq, event: 'card-updated', message })}\n`;
  const lines = (from, to, message) =>
    Array.from({ length: to - from + 1 }, (_, index) => line(from + index, message)).join('');
  const seqs = (entries) => entries.map(({ seq }) => seq);
  const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);

  function journalWith(content) {
    const layout = layoutOf(scratchFolder());
    mkdirSync(layout.ticket('1'), { recursive: true });
    writeFileSync(layout.journal('1'), content);
    return { layout, file: layout.journal('1'), followed: followJournal({ layout }, '1') };
  }

  it('is read across slices, with a line longer than one and a torn end', async () => {
    const whole = lines(1, 400) + line(401, '🔥'.repeat(200_000)) + lines(402, 403);
    const { entries, torn } = await readJournal(journalWith(`${whole}{"v":1,`).file);
    assert.deepEqual(seqs(entries), upTo(403));
    assert.equal(entries[400].message, '🔥'.repeat(200_000));
    assert.deepEqual([torn.offset, String(torn.bytes)], [Buffer.byteLength(whole), '{"v":1,']);
  });

  it('gives its last entry and the latest notable entries as its tail, however far back those are', async () => {
    const { file } = journalWith(`${lines(1, 400)}${lines(401, 800, routineMessages['card-updated'])}{"v":`);
    assert.deepEqual(seqs((await readTail(file)).entries), [395, 396, 397, 398, 399, 400, 800]);
  });

  it('names a damaged line in its tail by its number in the file', async () => {
    const { file } = journalWith(lines(1, 398) + line(400));
    assert.match((await readTail(file)).cause, /line 399 is entry 400 where entry 399 belongs/);
  });

  it('is followed through a torn line, keeping only the transitions', async () => {
    const { file, followed } = journalWith(lines(1, 400) + line(401).slice(0, 50));
    const before = await followed.read();
    assert.deepEqual(Object.keys(before[0]), ['seq', 'at', 'event', 'from', 'to', 'step', 'message']);
    assert.equal(await followed.read(), before);
    appendFileSync(file, line(401).slice(50).trimEnd());
    assert.deepEqual(seqs(await followed.read()), upTo(401));
    appendFileSync(file, `\n${line(402)}`);
    const [one, other] = await Promise.all([followed.read(), followed.read()]);
    assert.deepEqual([seqs(before), seqs(one), seqs(other)], [upTo(400), upTo(402), upTo(402)]);
  });

  it('is not read twice while it is followed', async () => {
    const { file, followed } = journalWith(lines(1, 400));
    await followed.read();
    writeFileSync(file, 'x', { flag: 'r+' });
    appendFileSync(file, line(401));
    assert.deepEqual(seqs(await followed.read()), upTo(401));
  });

  it('is followed afresh once it is replaced, shortened, repaired or removed', async () => {
    const { file, followed } = journalWith(lines(1, 3, 'old'));
    const messages = async () => (await followed.read()).map(({ message }) => message).join(' ');
    assert.equal(await messages(), 'old old old');
    writeFileSync(file, lines(1, 4, 'new'));
    assert.equal(await messages(), 'new new new new');
    truncateSync(file, Buffer.byteLength(line(1, 'new')));
    assert.equal(await messages(), 'new');
    appendFileSync(file, line(3));
    assert.match((await followed.read()).cause, /line 2 is entry 3/);
    writeFileSync(file, lines(1, 2, 'new'));
    assert.equal(await messages(), 'new new');
    rmSync(file);
    assert.equal(await messages(), '');
  });

  it('is not followed for an id that leaves the tickets folder', async () => {
    const { layout } = journalWith(line(1));
    assert.equal((await followJournal({ layout }, '../tickets/1').read()).kind, 'usage');
  });
});
