import { randomUUID } from 'node:crypto';
import { failed, failure, type Result } from '../../../model/failure.ts';
import { oneLine } from '../../../support/text.ts';
import { inTemporaryFolder } from '../temporary-folder.ts';
import { inSession, type Program } from './session.ts';

const timeoutMs = 120_000;

/** Opening a session is the protocol's only way to ask about a login. It sends nothing to the model. */
export async function checkAcp(program: Program): Promise<Result<{ summary: string }>> {
  const { processes, preset, command } = program;
  const [name = '', ...args] = command;
  const file = await processes.locate(name);
  if (file === undefined) {
    const subject = preset.name.includes(`\`${name}\``) ? preset.name : `${preset.name} (\`${name}\`)`;
    return failure('missing', `${subject} was not found, or is not executable.`, preset.installFix);
  }
  // Agents read settings from the folder that they start in, so it is an empty one.
  return inTemporaryFolder(async (folder) => {
    const visit = {
      ...{ cwd: folder, writes: false, readable: [], deny: [], env: {}, timeoutMs, silenceMs: timeoutMs },
      scope: { marker: `check-${randomUUID()}`, signal: new AbortController().signal },
      worktree: folder,
      fix: 'Start it in a terminal to see what is wrong.',
    };
    const { result } = await inSession(
      { ...program, command: [file, ...args] },
      visit,
      folder,
      (_, __, version) =>
        Promise.resolve({ about: version === undefined ? file : `${file}, version ${oneLine(version, 40)}` }),
    );
    if (failed(result)) return result;
    return {
      summary: `${preset.name} (${result.about}) opens a session without asking for a login. It does not say what it bills.`,
    };
  });
}
