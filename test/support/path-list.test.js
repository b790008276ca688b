import assert from 'node:assert/strict';
import fc from 'fast-check';
import { pathList, withPaths } from '../../src/support/path-list.ts';

// The last two are in one order as UTF-8, and in the other as UTF-16.
const letter = fc.constantFrom('a', 'b', '/', 'H', ' ', '\uFF21', '\u{1F600}');
const name = fc.string({ unit: letter, minLength: 1, maxLength: 4 });
const inGitOrder = (paths) => paths.toSorted((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)));

describe('a list of paths', () => {
  it('answers as a set does', () => {
    const asked = fc.array(fc.oneof(name, fc.constantFrom('', 'a\0b')), { minLength: 250, maxLength: 250 });
    fc.assert(
      fc.property(
        fc.uniqueArray(name, { maxLength: 60, size: 'max' }).map(inGitOrder),
        fc.constantFrom('', 'H '),
        fc.array(name),
        asked,
        (paths, tag, more, all) => {
          const list = withPaths(pathList(paths.map((path) => `${tag}${path}\0`).join(''), tag.length), more);
          const set = new Set([...paths, ...more]);
          assert.deepEqual([...list], [...set]);
          for (const path of [...paths, ...all]) assert.equal(list.has(path), set.has(path), path);
        },
      ),
      { seed: 1 },
    );
  });
});
