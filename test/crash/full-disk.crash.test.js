import assert from 'node:assert/strict';
import { withRoomFor } from './full-disk.js';

/** In blocks of 4 KiB. A ticket needs fewer than this. */
const mostBlocks = 150;

describe('a disk that fills up', () => {
  it('stops the ticket when there is no room at all', () => assert.equal(withRoomFor(0), true));
  for (let blocks = 2; blocks < mostBlocks; blocks += 2)
    it(`after ${blocks} blocks`, () => void withRoomFor(blocks));
  it('has room for all of it in the end', () => assert.equal(withRoomFor(mostBlocks), false));
});
