// Installs the project's packages if they are missing or outdated, so that `npm start` and `npm test` work
// straight after a clone or a pull.
import { installIfNeeded, root } from './npm.mjs';

try {
  installIfNeeded(root);
  if (process.argv.includes('--toolchains')) (await import('./toolchains.mjs')).installToolchains();
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
