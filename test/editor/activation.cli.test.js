import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { loadedWith } from '../bench/speed/sizes.js';
import { projectRoot } from '../helpers/scratch.js';

describe('the code that activation loads', () => {
  it('has no schema library in it', () => {
    const [atActivation, inTheCli] = ['extension.cjs', 'chunks/main.cjs'].map((entry) =>
      loadedWith(path.join(projectRoot, 'dist', entry)).some((file) =>
        readFileSync(file, 'utf8').includes('ZodError'),
      ),
    );
    assert.deepEqual([atActivation, inTheCli], [false, true]);
  });
});
