import type { FailedCommand } from '../../model/escalation.ts';
import { redact } from '../../support/secrets.ts';
import { oneLine, plain } from '../../support/text.ts';
import { endOfSaid } from './said.ts';

const maxCommandLength = 300;
const maxOutputLength = 1500;

export function failedCommand(
  command: readonly string[],
  exitCode: number | undefined,
  lastWords: string,
): FailedCommand {
  const words = command.map(redact).map((word) => (/^[^\s"']+$/.test(word) ? word : JSON.stringify(word)));
  return {
    command: oneLine(words.join(' '), maxCommandLength),
    ...(exitCode !== undefined && { exitCode }),
    output: endOfSaid(redact(plain(lastWords)), maxOutputLength),
  };
}
