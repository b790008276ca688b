// Where its sandbox cannot start, Codex fails every edit and every command, and still answers and exits 0.
// That would pass for a step with nothing to change, so the sandbox is tried before the model is asked.
import path from 'node:path';
import type { FailedCommand } from '../../../model/escalation.ts';
import { cancelled, failed, failure, type Failure } from '../../../model/failure.ts';
import type { Processes, Scope } from '../../../model/ports/processes.ts';
import { exists } from '../../../support/files.ts';
import { oneLine } from '../../../support/text.ts';
import { askProgram } from '../ask-program.ts';
import { failedCommand } from '../failed-command.ts';
import { crash } from '../failures.ts';
import { inTemporaryFolder } from '../temporary-folder.ts';
import { settingArguments } from './launch.ts';
import { codexProfile, doctorFix } from './profile.ts';

/** Git is the one program that is sure to be there, on every platform. */
const writeProbe = ['git', 'config', '--file', 'probe', 'sandbox.works', 'true'];

const cures: Partial<Record<NodeJS.Platform, string>> = {
  linux: 'Install bubblewrap, and allow user namespaces, which containers and AppArmor often forbid.',
  win32: 'Start `codex` once to set its sandbox up, or work in WSL 2.',
};

export async function sandboxProblem(
  processes: Processes,
  program: readonly string[],
  scope?: Scope,
): Promise<{ failure: Failure; ran?: FailedCommand } | undefined> {
  const mode = settingArguments({ sandbox_mode: 'workspace-write' });
  const command = [...program, 'sandbox', ...mode, '--', ...writeProbe];
  const tried = await inTemporaryFolder(async (cwd) => {
    const asked = await askProgram(processes, codexProfile, command, { cwd, scope });
    return (await exists(path.join(cwd, 'probe'))) ? undefined : asked;
  });
  if (tried === undefined) return undefined;
  if (failed(tried)) return { failure: tried };
  const { ended, exitCode, output } = tried;
  if (ended === 'cancelled') return { failure: cancelled() };
  const ran = failedCommand([...program, 'sandbox', '--', ...writeProbe], exitCode, output);
  if (ended !== 'exited' || /^error: unexpected argument|config\.toml/m.test(output)) {
    return { failure: crash(codexProfile, exitCode, output, doctorFix), ran };
  }
  const cause = `Codex's sandbox does not work here, so Codex can neither read nor change the project. ${oneLine(output, 400)}`;
  const cure = cures[process.platform] ?? 'Run tflo outside any other sandbox.';
  const fix = `${cure} Try it with \`codex sandbox -- git --version\`, or choose another agent in tflo.json.`;
  return { failure: failure('missing', cause.trim(), fix), ran };
}
