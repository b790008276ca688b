import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { projectRoot } from './scratch.js';

/** Compares with a copy that is kept for people to read. `TFLO_TEST_UPDATE=1` rewrites the copy. */
export function assertGolden(name, text) {
  const file = path.join(projectRoot, 'test/playbooks/golden', name);
  if (process.env.TFLO_TEST_UPDATE && !process.env.CI) writeFileSync(file, `${text}\n`);
  assert.equal(`${text}\n`, readFileSync(file, 'utf8').replaceAll('\r\n', '\n'));
}
