import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { logWindow } from '../../src/api/views/panel-messages.ts';
import { LogIndex } from '../../src/editor/panel/log.ts';
import { keepActivity, readActivity } from '../../src/store/activity.ts';
import { routineMessages } from '../../src/model/progress.ts';
import { registerSecret } from '../../src/support/secrets.ts';
import { scratchFolder, writeFiles } from '../helpers/scratch.js';

const journalOf = (lines, day = '2026-01-01') =>
  lines.map(([event, from, to, message], index) => ({
    ...{ seq: index + 1, at: `${day}T10:00:00.000Z` },
    ...{ event, from, to, message },
  }));
const notes = (count, day) =>
  journalOf(
    Array.from({ length: count }, (_, index) => ['step-done', 'idle', 'idle', `Note ${index + 1}`]),
    day,
  );
const request = ({ text = '', only = 'all', from, count = 3 } = {}) => ({
  filter: { text, only },
  from,
  count,
});
const seqsOf = (window) => logWindow.parse(window).rows.map(({ seq }) => seq);

describe("the panel's log", () => {
  const journal = journalOf([
    ['step-started', 'implementing', 'implementing', 'The developer is at work'],
    ['step-done', 'implementing', 'verifying', 'Made add() add'],
    ['card-updated', 'verifying', 'verifying', routineMessages['card-updated']],
    ['gate-failed', 'verifying', 'escalated', 'The gate \u001b[31mfailed'],
    ['answer', 'escalated', 'implementing', 'Try again'],
  ]);
  const filters = [
    [{}, [1, 2, 3, 4, 5]],
    [{ text: ' WORK  developer ' }, [1]],
    [{ text: 'add()' }, [2]],
    [{ text: '.*' }, []],
    [{ only: 'problem' }, [4]],
    [{ only: 'gate' }, [4]],
    [{ only: 'step' }, [1, 2]],
    [{ only: 'person' }, [5]],
    [{ only: 'verifying' }, [2, 3, 4]],
    [{ only: 'verifying', text: 'card' }, [3]],
  ];
  for (const [filter, seqs] of filters) {
    it(`keeps lines [${seqs}] for ${JSON.stringify(filter)}`, async () => {
      const window = await new LogIndex().window(journal, request({ ...filter, count: 10 }));
      assert.deepEqual([seqsOf(window), window.matched, window.total], [seqs, seqs.length, 5]);
    });
  }

  it('marks routine lines, and drops terminal escapes', async () => {
    const { rows } = await new LogIndex().window(journal, request());
    assert.deepEqual(
      rows.map(({ kind, message }) => `${kind}: ${message}`),
      ['routine: Updated the card', 'problem: The gate failed', 'person: Try again'],
    );
  });

  it('gives the rows asked for, and the last ones if no start is given or it is past the end', async () => {
    const index = new LogIndex();
    const windows = [];
    for (const from of [0, 1999, undefined, 99_999])
      windows.push(seqsOf(await index.window(notes(4500), request({ from }))));
    assert.deepEqual(windows, [
      [1, 2, 3],
      [2000, 2001, 2002],
      [4498, 4499, 4500],
      [4498, 4499, 4500],
    ]);
  });

  it('follows a journal that grows, is filtered anew, shrinks or is replaced', async () => {
    const index = new LogIndex();
    const seen = async (lines, text) => seqsOf(await index.window(lines, request({ text })));
    assert.deepEqual(await seen(notes(12), '2'), [2, 12]);
    assert.deepEqual(await seen(notes(20), '2'), [2, 12, 20]);
    assert.deepEqual(await seen(notes(20), '3'), [3, 13]);
    assert.deepEqual(await seen(notes(5), '3'), [3]);
    const other = notes(6, '2026-02-02').map((line) => ({ ...line, message: 'Another' }));
    assert.deepEqual(await seen(other, '3'), []);
  });
});

describe("the panel's activity", () => {
  const textsIn = async (folder) => (await readActivity(folder)).map(({ text }) => text);

  it('keeps the last 40 lines, each cut short, and none after it is closed', async () => {
    const folder = scratchFolder();
    const activity = keepActivity(folder);
    for (let line = 1; line <= 1000; line++) activity.add(`${line} ${'x'.repeat(5000)}`);
    await activity.close();
    activity.add('Too late');
    await activity.close();
    const stored = JSON.parse(readFileSync(path.join(folder, 'logs/activity.json'), 'utf8'));
    assert.deepEqual(
      stored.map(({ text }) => [parseInt(text), text.length]),
      Array.from({ length: 40 }, (_, index) => [961 + index, 200]),
    );
  });

  it('stores no token, even one that an escape splits', async () => {
    registerSecret('a-token-in-the-activity');
    const folder = scratchFolder();
    const activity = keepActivity(folder);
    activity.add('Using a-token-in\u001b[0m-the-activity');
    await activity.close();
    assert.match(readFileSync(path.join(folder, 'logs/activity.json'), 'utf8'), /"Using \[redacted\]"/);
  });

  const files = [
    ['[{"at":"","text":"\\u001b[31mRed"}]', ['Red']],
    ['[{"at":"","te', []],
    ['{"text":"No list"}', []],
  ];
  for (const [content, texts] of files) {
    it(`reads ${content} as [${texts}]`, async () => {
      const folder = scratchFolder();
      writeFiles(folder, { 'logs/activity.json': content });
      assert.deepEqual(await textsIn(folder), texts);
    });
  }
});
