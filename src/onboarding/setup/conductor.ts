// Computes the `conductor` settings that set-up writes into tflo.json.
import { failed } from '../../model/failure.ts';
import type { Project } from '../../model/project.ts';
import { ticketNumber } from '../../model/ticket.ts';
import { tryTracker } from '../connections.ts';

export const conductorSwitches = ['dispatch', 'merge'] as const;

/** A switch that is left out stays as tflo.json has it, or is written as false. */
export type ConductorChoice = Partial<Record<(typeof conductorSwitches)[number], boolean>>;

/**
 * `project` must already name the chosen tracker. `triageFrom` is set above the newest ticket, so that the
 * conductor leaves the existing backlog alone.
 */
export async function conductorValues(
  project: Project,
  choice: ConductorChoice,
): Promise<{ values: object; warnings: string[] }> {
  const switches = Object.fromEntries(
    conductorSwitches.map((key) => [key, choice[key] ?? project.settings.conductor[key]]),
  );
  if (project.settings.conductor.triageFrom !== undefined) return { values: switches, warnings: [] };
  const board = await tryTracker(project, project.settings.tracker.kind);
  if (failed(board)) {
    const warning = `"conductor.triageFrom" is not set. ${board.cause} ${board.fix} \`tflo init --conductor\` then sets it.`;
    return { values: switches, warnings: [warning] };
  }
  const highest = [...board.cards, ...board.unreadable]
    .map(({ id }) => ticketNumber(id))
    .filter((number) => Number.isSafeInteger(number + 1))
    .reduce((a, b) => Math.max(a, b), 0);
  return { values: { ...switches, triageFrom: highest + 1 }, warnings: [] };
}
