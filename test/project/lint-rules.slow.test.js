// ESLint enforces the architecture's rules. These tests check that it really reports each kind of violation.
import assert from 'node:assert/strict';
import path from 'node:path';
import { ESLint } from 'eslint';
import { projectRoot } from '../helpers/scratch.js';

describe('the lint rules', () => {
  const eslint = new ESLint({ cwd: projectRoot });
  const cases = [
    [
      'src/gate/gate.ts',
      "export { openGit } from '../integrations/git/open.ts';",
      'import-x/no-restricted-paths',
    ],
    ['src/cli/reply.ts', "export { drive } from '../runtime/drive.ts';", 'import-x/no-restricted-paths'],
    ['src/store/journal.ts', "export * from './journal-index.ts';", 'import-x/no-cycle'],
    ['src/model/host.ts', "export { window } from 'vscode';", 'no-restricted-imports'],
    [
      'src/model/host.ts',
      "import { cancelled } from '../model/failure.ts';\ncancelled();",
      'tflo/no-ignored-failure',
    ],
  ];
  for (const [file, text, rule] of cases) {
    it(`${rule} refuses \`${text.split('\n').at(-1)}\` in ${file}`, async () => {
      const [{ messages }] = await eslint.lintText(text, { filePath: path.join(projectRoot, file) });
      assert.deepEqual(
        messages.map(({ ruleId }) => ruleId),
        [rule],
      );
    });
  }
});
