// A file that is too large, or is no file, is refused before it is read.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, renameSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { closeProjects, makeProject } from '../helpers/project.js';

const memory = '_bmad/memory/tflo';

function huge(file) {
  writeFileSync(file, '');
  truncateSync(file, 3 * 2 ** 30);
}
const pipe = (file) => execFileSync('mkfifo', [file]);
const device = (file) => symlinkSync('/dev/zero', file);

describe('a file that cannot be read whole', () => {
  let project;
  before(async () => {
    project = await makeProject();
    await project.expect(0, 'triage --yes');
  });
  after(closeProjects);

  const tooLarge = 'is too large: its size is 3072 MB';
  for (const [name, make, command, code, problem] of [
    ['tflo.json', huge, 'status', 2, tooLarge],
    ['tflo.json', pipe, 'status', 2, 'is a pipe or a device'],
    ['tflo.json', device, 'status', 2, 'is a pipe or a device'],
    [`${memory}/handoffs/owner-handoff-2099-01-01-000000.md`, huge, 'handoff-receive', 1, tooLarge],
    [`${memory}/current-ticket.md`, huge, 'status', 1, tooLarge],
    [`${memory}/tickets/1/transitions.jsonl`, huge, 'status', 1, 'is damaged: line 1 is over 32 MB long'],
    [`${memory}/tickets/1/transitions.jsonl`, pipe, 'status', 1, 'is a pipe or a device'],
    [`${memory}/learnings.md`, huge, 'implement', 4, tooLarge],
  ]) {
    it(`is refused by name: ${path.basename(name)}, ${make.name}`, async () => {
      const file = path.join(project.dir, name);
      const original = path.join(project.agentFolder, 'original');
      mkdirSync(path.dirname(file), { recursive: true });
      if (existsSync(file)) renameSync(file, original);
      make(file);
      try {
        const { all } = await project.expect(code, command);
        assert.ok(all.includes(`${file} ${problem}`), all);
        assert.deepEqual(project.calls(), []);
      } finally {
        rmSync(file);
        if (existsSync(original)) renameSync(original, file);
      }
    });
  }
});
