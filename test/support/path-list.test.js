import assert from 'node:assert/strict';
import fc from 'fast-check';
import { pathList, withPaths } from '../../src/support/path-list.ts';

const name = fc.string({ unit: fc.constantFrom('a', 'b', '/', 'H', ' '), minLength: 1, maxLength: 4 });

describe('a list of paths', () => {
  it('answers as a set does, before and after it is indexed', () => {
    const asked = fc.array(fc.oneof(name, fc.constantFrom('', 'a\0b')), { minLength: 250, maxLength: 250 });
    fc.assert(
      fc.property(
        fc.uniqueArray(name),
        fc.constantFrom('', 'H '),
        fc.array(name),
        asked,
        (paths, tag, more, all) => {
          const list = withPaths(pathList(paths.map((path) => `${tag}${path}\0`).join(''), tag.length), more);
          const set = new Set([...paths, ...more]);
          assert.deepEqual([...list], [...set]);
          for (const path of all) assert.equal(list.has(path), set.has(path), path);
        },
      ),
      { seed: 1 },
    );
  });
});
