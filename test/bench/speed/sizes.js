// The size of the package, and of the code that `require` loads with the extension.
import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { projectRoot } from '../../helpers/scratch.js';

/** A chunk that loads on first use is required in a callback, which is left out. */
const eagerRequire = /(?<!then\(\(\)=>(?:\w+\()?)require\("(\.[^"]+)"\)/g;

export function loadedWith(entry) {
  const files = new Set([entry]);
  for (const file of files)
    for (const [, name] of readFileSync(file, 'utf8').matchAll(eagerRequire))
      files.add(path.join(file, '..', name));
  return [...files];
}

export function measureSizes() {
  const kb = (files) => files.reduce((sum, file) => sum + statSync(file).size, 0) / 1000;
  return [
    ['Code loaded at activation', loadedWith(path.join(projectRoot, 'dist/extension.cjs')), 200],
    ['The `.vsix`', [path.join(projectRoot, 'tflo.vsix')], 4000],
  ].map(([measure, files, rivalValue]) => ({
    measure,
    value: kb(files),
    rival: 'the limit',
    rivalValue,
    unit: 'KB',
    limit: 1,
  }));
}
