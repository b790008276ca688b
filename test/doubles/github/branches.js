// Tracks the bare repository's branches, and records how they move. Nothing tells the double about a push, so
// it compares the refs before each request and each event. Two pushes between two comparisons count as one.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { git } from '../../helpers/scratch.js';

export const noCommit = '0'.repeat(40);

export function createBranches({ bare, clock, nextId, onMove }) {
  const activity = [];
  let stored = readStored(bare);
  let heads = readHeads(bare);
  let isUpdating = false;

  function noticePushes() {
    const now = isUpdating ? stored : readStored(bare);
    if (now === stored) return;
    const last = heads;
    [stored, heads, isUpdating] = [now, readHeads(bare), true];
    const moves = [...new Set([...heads.keys(), ...last.keys()])]
      .map((branch) => ({
        branch,
        before: last.get(branch) ?? noCommit,
        after: heads.get(branch) ?? noCommit,
      }))
      .filter(({ before, after }) => before !== after);
    try {
      for (const move of moves) {
        activity.push({ ...move, id: nextId(), at: clock.tick() });
        onMove(move);
      }
    } finally {
      isUpdating = false;
    }
  }
  clock.watch(noticePushes);

  function tipOf(branch) {
    noticePushes();
    return heads.get(branch);
  }

  return { activity, noticePushes, tipOf };
}

/** Reads the files that hold the branches, which is much faster than running git. */
function readStored(bare) {
  if (!bare) return '';
  const read = (file) => {
    try {
      return `${file} ${readFileSync(path.join(bare, file), 'utf8')}`;
    } catch {
      return '';
    }
  };
  let loose;
  try {
    loose = readdirSync(path.join(bare, 'refs/heads'), { recursive: true }).sort();
  } catch {
    // A push is deleting a folder, or the refs are in a table.
    loose = [];
  }
  return [...loose.map((name) => `refs/heads/${name}`), 'packed-refs', 'reftable/tables.list']
    .map(read)
    .join('');
}

function readHeads(bare) {
  if (!bare || !existsSync(bare)) return new Map();
  const lines = git(bare, 'for-each-ref', '--format=%(refname:lstrip=2) %(objectname)', 'refs/heads');
  return new Map(lines ? lines.split('\n').map((line) => line.split(' ')) : []);
}
