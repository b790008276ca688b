// Which files come back after `git clean`, and which stay removed.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { backUpTicketFile } from '../../src/store/local/checkout-files.ts';
import { dataFolderOf } from '../../src/store/local/data-folder.ts';
import { repairView } from '../../src/store/local/memory-link.ts';
import { localSource } from '../../src/model/ticket.ts';
import { scratchFolder, writeFiles } from '../helpers/scratch.js';

const [settings, ticket] = ['tflo.json', 'tickets/1-sums.md'];
const commit = 'git -c user.name=Test -c user.email=test@example.com commit -q --allow-empty -m Change';
const commitAll = `git add -A && ${commit}`;

describe('After a clean', () => {
  // Each case has what happened before tflo last ran, what happens afterwards, and the files that are left.
  const cases = [
    ['git rm and a commit', commitAll, `git rm -q ${settings} ${ticket} && ${commit} && git clean -fdx`, []],
    ['git rm alone', commitAll, `git rm -q ${settings} && git clean -fdx`, [ticket]],
    ['git mv', commitAll, `git mv ${settings} old.json && ${commit} && git clean -fdx`, [ticket]],
    ['a reset', commitAll, 'git reset -q --hard HEAD~ && git clean -fdx', []],
    ['rm of a committed ticket', commitAll, `rm ${ticket} && git clean -fdx`, [settings]],
    [
      'a commit and then git rm',
      ':',
      `${commitAll} && git rm -q ${settings} && ${commit} && git clean -fdx`,
      [ticket],
    ],
    ['a move of the ticket', ':', `mv ${ticket} later.md`, [settings]],
    ['git clean -fd', ':', 'git clean -fd', [settings, ticket]],
    ['an unrelated commit', ':', `${commit} && git clean -fdx`, [settings, ticket]],
    [
      'git rm --cached long ago',
      `${commitAll} && git rm -q --cached ${settings} && ${commit}`,
      'git clean -fdx',
      [settings, ticket],
    ],
  ];
  for (const [name, before, after, left] of cases)
    it(`${name} leaves ${left.join(' and ') || 'neither file'}`, async () => {
      const root = realpathSync(scratchFolder());
      const env = { PATH: process.env.PATH, HOME: root };
      const shell = (command) => execFileSync('sh', ['-c', command], { cwd: root, env, stdio: 'pipe' });
      writeFiles(root, { [settings]: '{}', [ticket]: '# Sums\n' });
      shell(`git init -q && ${commit} && ${before}`);
      const store = await dataFolderOf(root, root);
      const repair = () => repairView(path.join(root, 'memory'), store);
      await repair();
      writeFiles(store.data, { '.state/active/1': '' });
      const work = { card: { source: localSource }, url: pathToFileURL(path.join(root, ticket)).href };
      await backUpTicketFile(store, { phase: 'implementing', pending: [], work });
      shell(after);
      await repair();
      await repair();
      assert.deepEqual(
        [settings, ticket].filter((file) => existsSync(path.join(root, file))),
        left,
      );
    });
});
