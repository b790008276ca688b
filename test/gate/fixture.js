// What the tests of the gate's reading of git share.
import { rmSync } from 'node:fs';
import path from 'node:path';
import { readChange } from '../../src/gate/change/read.ts';
import { settingsSchema } from '../../src/model/settings.ts';
import { commitFiles, ok, project } from '../helpers/git-fixture.js';

/** The change from `files` through each of `commits`, in which `null` deletes a file. */
export async function changeOf(files, commits, { settings = {}, subfolder, message } = {}) {
  const { repository, base, dir, filesOf } = await project(files, { subfolder });
  const ids = [commits].flat().map((edits) => {
    const entries = Object.entries(edits);
    for (const [name, text] of entries) if (text === null) rmSync(path.join(dir, name));
    return commitFiles(dir, Object.fromEntries(entries.filter(([, text]) => text !== null)), message);
  });
  const sight = { base, commit: ids.at(-1), repository, settings: settingsSchema.parse(settings) };
  const treeOf = async (commit) => {
    const names = filesOf(commit);
    const texts = ok(await repository.readFiles(names.map((name) => ({ commit, path: name }))));
    return Object.fromEntries(names.map((name, index) => [name, texts[index]]));
  };
  return { change: ok(await readChange(sight)), ids, treeOf };
}
