// Builds tflo.vsix. With a `repository` in package.json, vsce points the README's pictures and links there.
import { readFile, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { createVSIX } from '@vscode/vsce';
import { withoutRelativeLinks } from './readme.mjs';

const cwd = path.resolve(import.meta.dirname, '..');
const read = (name) => readFile(path.join(cwd, name), 'utf8');
const options = { cwd, packagePath: path.join(cwd, 'tflo.vsix'), dependencies: false };

if (JSON.parse(await read('package.json')).repository) {
  await createVSIX(options);
} else {
  // vsce takes a README only from inside the project.
  const readmePath = 'README.vsix.md';
  await writeFile(path.join(cwd, readmePath), withoutRelativeLinks(await read('README.md')));
  try {
    await createVSIX({ ...options, readmePath, allowMissingRepository: true });
  } finally {
    await rm(path.join(cwd, readmePath));
  }
}
