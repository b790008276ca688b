import { reviewGitChanges } from '../../api/use-cases/trust.ts';
import { failed } from '../../model/failure.ts';
import { plain } from '../../support/text.ts';
import type { Handled, ProjectContext } from '../context.ts';
import { exitCodes } from '../reply.ts';

export async function trust(
  { project }: ProjectContext,
  options: { accept?: boolean; restore?: boolean },
): Handled {
  const answer = options.restore ? 'restore' : options.accept ? 'accept' : undefined;
  const found = await reviewGitChanges(project, answer);
  if (failed(found)) return found;
  const { changes, backup = '' } = found;
  const listed = changes.map((name) => `  ${plain(name)}`).join('\n');
  const texts = {
    accept: `Accepted:\n${listed}`,
    restore: `Put back:\n${listed}\nWhat was undone is in ${backup}.`,
    ask: `These changed while an agent or its code ran, and no ticket goes on until you decide:\n${listed}\nRun \`tflo trust --restore\` to put them back, or \`tflo trust --accept\` to keep them.`,
  };
  return {
    exitCode: changes.length > 0 && !answer ? exitCodes.escalated : exitCodes.done,
    json: found,
    text:
      changes.length === 0
        ? "No change to git's hooks or config waits for a decision."
        : texts[answer ?? 'ask'],
  };
}
