// The bare repository's branches, and the record of how they moved. Nothing tells the double of a push, so
// it looks before each request and each event. Two pushes between two looks count as one.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { git } from '../../helpers/scratch.js';

export const noCommit = '0'.repeat(40);

export function createBranches({ bare, clock, nextId, onMove }) {
  const activity = [];
  let stored = readStored(bare);
  let heads = readHeads(bare);
  let isLooking = false;

  function look() {
    const now = isLooking ? stored : readStored(bare);
    if (now === stored) return;
    const last = heads;
    [stored, heads, isLooking] = [now, readHeads(bare), true];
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
      isLooking = false;
    }
  }
  clock.watch(look);

  function tipOf(branch) {
    look();
    return heads.get(branch);
  }

  return { activity, look, tipOf };
}

/** The files that hold the branches, which are much quicker to read than git is to ask. */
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
