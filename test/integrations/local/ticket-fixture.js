import { readFileSync } from 'node:fs';
import path from 'node:path';
import { createLocalTracker } from '../../../src/integrations/local/tracker.ts';
import { scratchFolder, writeFiles } from '../../helpers/scratch.js';

/** Makes a local board whose only ticket file has this content. */
export function openTicket(content) {
  const dir = path.join(scratchFolder('project'), 'tickets');
  writeFiles(dir, { '1-from-the-name.md': content });
  const me = { id: 'me', name: 'me' };
  const tracker = createLocalTracker({ dir, lists: {}, me, lockDir: `${dir}.lock` });
  const text = () => readFileSync(path.join(dir, '1-from-the-name.md'), 'utf8');
  return { tracker, text, read: () => tracker.ticket('1') };
}
