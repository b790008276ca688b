import assert from 'node:assert/strict';
import { isOnlyPraise } from '../../src/support/praise.ts';

describe('a comment that only praises', () => {
  for (const text of ['', 'LGTM', '**Approved.**', 'Looks good to me, thanks!', '👍🏽 ❤️', ':+1: Nice work'])
    it(`is "${text}"`, () => assert.equal(isOnlyPraise(text), true));

  for (const text of [
    'LGTM, but rename X',
    'Not good',
    'Looks good?',
    '👎',
    '-1',
    'Yes',
    'Goods',
    '+10',
    '改名',
  ])
    it(`is not "${text}"`, () => assert.equal(isOnlyPraise(text), false));
});
