import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { saveBoard } from '../../src/store/board-snapshot.ts';
import { layoutOf } from '../../src/store/layout.ts';
import { scratchFolder } from '../helpers/scratch.js';

describe("the board's snapshot", () => {
  it('lists tickets of one position in the order in which they are taken', async () => {
    const layout = layoutOf(scratchFolder());
    const cards = ['10', '9'].map((id) => ({ id, title: 'A', labels: [], listId: 'l', position: 1 }));
    const board = { name: 'Shop', lists: [{ id: 'l', name: 'To-Do' }], cards, unreadable: [] };
    await saveBoard(layout, { at: '2026-01-01T00:00:00Z', readWith: '', board });
    assert.match(readFileSync(layout.boardSnapshot, 'utf8'), /- 9: A\n- 10: A\n/);
  });
});
