import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { commitFiles, newScope, project } from '../../helpers/git-fixture.js';

describe('a symbolic link among files that are to be encrypted', () => {
  it('is pushed, while a file in the clear is not', async () => {
    const { dir, repository } = await project(
      { '.gitattributes': '*.key filter=git-crypt\n' },
      { remote: true },
    );
    symlinkSync('prod.key', path.join(dir, 'current.key'));
    assert.equal(await repository.push(commitFiles(dir, {}), 'one', newScope()), undefined);
    const refusal = await repository.push(commitFiles(dir, { 'prod.key': 'clear\n' }), 'one', newScope());
    assert.match(refusal.cause, /nothing was pushed: prod\.key\.$/);
  });
});
