import { failed, type Result } from '../../model/failure.ts';
import type { Project } from '../../model/project.ts';
import type { Services } from '../../model/services.ts';
import type { StopPoint } from '../../model/state.ts';
import type { Board } from '../../model/ticket.ts';
import type { RunView } from '../../model/views.ts';
import { earlyCards, type Elsewhere } from '../../runtime/ranked-board.ts';
import { asTicketId, pickCard } from '../../triage/pick.ts';
import { newsOf } from './other-machines.ts';
import { look } from './remote-state.ts';
import { takeUp, type TakeUpOptions } from './take-up.ts';

/** Gives how an abandoned ticket fared, if there was one to take up, and else what bears on the board's cards. */
export async function beforeClaiming(
  project: Project,
  services: Services,
  board: Board,
  options: TakeUpOptions & { stopAfter?: StopPoint },
  canWork: boolean,
): Promise<Result<RunView | Map<string, Elsewhere>>> {
  const seen = await look(services, { remembers: true });
  if (failed(seen)) return seen;
  const card = options.pick === undefined ? undefined : pickCard(board, options.pick);
  const pick = failed(card) ? asTicketId(options.pick ?? '') : card?.id;
  const takenUp =
    canWork && options.stopAfter === undefined
      ? await takeUp(project, services, seen, { ...options, pick })
      : undefined;
  const ids = options.pick === undefined ? earlyCards(project, board).map(({ id }) => id) : [];
  return takenUp ?? newsOf(project, services, seen, ids);
}
