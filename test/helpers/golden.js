import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { projectRoot } from './scratch.js';

/**
 * Compares text with a file in test/playbooks/golden. With `TFLO_TEST_UPDATE=1` it rewrites that file first.
 */
export function assertGolden(name, text) {
  const file = path.join(projectRoot, 'test/playbooks/golden', name);
  if (process.env.TFLO_TEST_UPDATE && !process.env.CI) writeFileSync(file, `${text}\n`);
  assert.equal(`${text}\n`, readFileSync(file, 'utf8').replaceAll('\r\n', '\n'));
}
