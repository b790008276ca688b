// Builds the .vsix files that the editor tests install.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { scratchFolder } from '../scratch.js';
import { projectRoot } from './paths.js';

const packageTimeoutMs = 5 * 60_000;

let packaging;

/**
 * Returns the path of tflo's .vsix. Packaging rebuilds dist/, which other tests may be using, so
 * `TFLO_TEST_VSIX` can name one that is already built.
 */
export async function packageExtension() {
  const given = process.env.TFLO_TEST_VSIX;
  if (given && !existsSync(given)) throw new Error(`TFLO_TEST_VSIX is ${given}, which does not exist.`);
  if (given) return path.resolve(given);
  packaging ??= execa('npm', ['run', 'package'], {
    cwd: projectRoot,
    stdin: 'ignore',
    timeout: packageTimeoutMs,
  });
  await packaging;
  return path.join(projectRoot, 'tflo.vsix');
}

/** Packages an extension from test/doubles, and returns the path of its .vsix. */
export async function packageDouble(name) {
  const { createVSIX } = await import('@vscode/vsce');
  const packagePath = path.join(scratchFolder(name), `${name}.vsix`);
  const cwd = path.join(projectRoot, 'test/doubles', name);
  const lenient = { allowMissingRepository: true, allowStarActivation: true, skipLicense: true };
  await createVSIX({ cwd, packagePath, dependencies: false, ...lenient });
  return packagePath;
}
