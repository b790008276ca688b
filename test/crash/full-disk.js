// Runs a ticket on a real file system that has only so much room left, and then makes room.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { rmSync, statfsSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { closeProjects } from '../helpers/project.js';
import { scratchFolder } from '../helpers/scratch.js';
import { recoverAndCheck } from './kills.js';
import { stories } from './stories.js';

const mountThenRun = 'mount -t tmpfs -o size=16m tmpfs "$TMPDIR" && exec "$@"';

/** In a mount namespace of its own, which any Linux user may make. Says whether the disk ran out. */
export function withRoomFor(blocks) {
  const command = [process.execPath, import.meta.filename, String(blocks)];
  const { status, stdout, stderr, error } = spawnSync(
    'unshare',
    ['--map-root-user', '--mount', 'sh', '-c', mountThenRun, 'sh', ...command],
    {
      env: { PATH: process.env.PATH, TMPDIR: scratchFolder('disk'), TFLO_TEST_SPAWN: '1' },
      encoding: 'utf8',
    },
  );
  assert.equal(status, 0, error ? `This test needs Linux's unshare: ${error.message}` : stderr);
  return JSON.parse(stdout);
}

async function inNamespace(blocks) {
  const story = stories.passing;
  const project = await story.prepare();
  const ballast = path.join(scratchFolder(), 'ballast');
  const { bavail, bsize } = statfsSync(project.dir);
  writeFileSync(ballast, Buffer.alloc((bavail - blocks) * bsize));
  const { code, all } = await project.run('start');
  const ranOut = code !== 0;
  // The remote is on the same disk, and git does not always say why it could not write there.
  if (ranOut) assert.match(all, /disk space|remote: .*(No space left|couldn't write)/);
  assert.doesNotMatch(all, /bug in tflo/);
  rmSync(ballast);
  await recoverAndCheck(story, project);
  return ranOut;
}

if (process.argv[1] === import.meta.filename)
  console.log(await inNamespace(Number(process.argv[2])).finally(closeProjects));
