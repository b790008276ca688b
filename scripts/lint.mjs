// `npm run lint`: runs both linters whatever the first finds, so that one run shows everything.
import { spawnSync } from 'node:child_process';
import { root } from './npm.mjs';

const options = { cwd: root, shell: true, stdio: 'inherit', timeout: 45 * 60_000 };
const statuses = ['eslint .', 'prettier --check .'].map((command) => spawnSync(command, options).status);
process.exitCode = statuses.every((status) => status === 0) ? 0 : 1;
