import * as useCases from '../../api/use-cases/status.ts';
import { failed } from '../../model/failure.ts';
import type { TransitionView } from '../../model/views.ts';
import { transitionView } from '../../runtime/ticket-view.ts';
import { plain } from '../../support/text.ts';
import type { Handled, ProjectContext } from '../context.ts';
import { heading, ticketDetails } from '../render/ticket.ts';
import { transitionLine } from '../render/transition.ts';
import { exitCodes } from '../reply.ts';
import { lines } from '../style.ts';

export async function status({ project }: ProjectContext, id?: string): Handled {
  const found = await useCases.status(project, id);
  if (failed(found)) return found;
  const { tickets, loops, problems } = found;
  const looping = loops.map(
    ({ isRunning, taken, count, stopped }) =>
      `A loop has taken ${taken} of ${count} tickets. ${isRunning ? 'It is running; `tflo pause` stops it.' : plain(stopped ?? 'It was cut short; `tflo resume` takes it up again.')}`,
  );
  const idle =
    problems.length > 0
      ? ''
      : 'tflo is idle. `tflo dry-run` shows what is waiting, and `tflo start` takes the top ticket.';
  return {
    exitCode: problems.length > 0 ? exitCodes.failed : exitCodes.done,
    json: found,
    text: [...tickets.map(ticketDetails), ...looping].join('\n\n') || idle,
    problems,
  };
}

export async function log(
  { project, terminal, host }: ProjectContext,
  id: string | undefined,
  { follow }: { follow?: boolean },
): Handled {
  const entries = await useCases.log(project, id);
  if (failed(entries)) return entries;
  const work = entries.at(-1)?.state.work;
  if (!work)
    return {
      exitCode: exitCodes.done,
      json: { id: null, transitions: [] },
      text: 'tflo has not worked on a ticket here yet.',
    };

  const textOf = (shown: readonly TransitionView[]) => lines(...shown.map((each) => transitionLine(each)));
  let transitions: readonly TransitionView[] = entries.map(transitionView);
  const text = lines(heading(work), textOf(transitions));
  if (follow) {
    terminal.say(text);
    const { followToEnd } = await import('../../api/use-cases/follow.ts');
    for await (const latest of followToEnd(project, work.id, host.signal)) {
      if (failed(latest)) return latest;
      terminal.say(textOf(latest.slice(transitions.length)));
      transitions = latest;
    }
  }
  return { exitCode: exitCodes.done, json: { id: work.id, transitions }, text: follow ? '' : text };
}
