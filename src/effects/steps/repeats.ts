// Detects an agent that is stuck: it runs one command again and again, and gets the same failure.
import type { FailedCommand } from '../../model/escalation.ts';
import type { AgentTask } from '../../model/ports/agent.ts';
import { clipMiddle, oneLine } from '../../support/text.ts';

/** Times and process ids differ on every run, so they are removed before outputs are compared. */
const withoutVolatileParts = (output: string) =>
  output.replace(
    /\d+(\.\d+)? ?(m?s|sec(onds)?)\b|(duration_ms|pid|node):? ?[\d.]+|\d\d:\d\d:\d\d[\d.]*/gi,
    '',
  );

/** Calls `onStuck` after `limit` identical failures in a row. Any edit or other command resets the count. */
export function watchRepeats(
  limit: number,
  onStuck: (ran: FailedCommand) => void,
): Pick<AgentTask, 'onCommand' | 'onEdit'> {
  let last = { key: '', count: 0 };
  return {
    onEdit: () => void (last = { key: '', count: 0 }),
    onCommand({ command, hasFailed, output }) {
      const key = `${command}\0${withoutVolatileParts(output)}`;
      last = hasFailed ? { key, count: key === last.key ? last.count + 1 : 1 } : { key: '', count: 0 };
      if (last.count === limit)
        onStuck({ command: oneLine(command, 500), exitCode: null, output: clipMiddle(output, 1500) });
    },
  };
}
