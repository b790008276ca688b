import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { loadedWith } from '../bench/speed/sizes.js';
import { projectRoot } from '../helpers/scratch.js';

describe('the code that activation loads', () => {
  it('has no schema library in it', () => {
    const chunks = path.join(projectRoot, 'dist', 'chunks');
    const hasZod = (file) => readFileSync(file, 'utf8').includes('ZodError');
    assert.ok(readdirSync(chunks).some((name) => hasZod(path.join(chunks, name))));
    assert.deepEqual(loadedWith(path.join(projectRoot, 'dist', 'extension.cjs')).filter(hasZod), []);
  });
});
