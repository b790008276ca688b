import type { World } from '../../lifecycle/world.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { StopPoint } from '../../model/state.ts';
import type { Board } from '../../model/ticket.ts';
import { asTicketId, pickCard } from '../../triage/pick.ts';
import type { Project } from '../project.ts';
import { earlyCards, type Elsewhere } from '../survey.ts';
import type { RunView } from '../view-state.ts';
import { newsOf } from './elsewhere.ts';
import { look } from './look.ts';
import { takeUp, type TakeUpOptions } from './take-up.ts';

/** Gives how an abandoned ticket fared, if there was one to take up, and else what bears on the board's cards. */
export async function beforeClaiming(
  project: Project,
  world: World,
  board: Board,
  options: TakeUpOptions & { stopAfter?: StopPoint },
  canWork: boolean,
): Promise<Result<RunView | Map<string, Elsewhere>>> {
  const seen = await look(world, { remembers: true });
  if (failed(seen)) return seen;
  const card = options.pick === undefined ? undefined : pickCard(board, options.pick);
  const pick = failed(card) ? asTicketId(options.pick ?? '') : card?.id;
  const takenUp =
    canWork && options.stopAfter === undefined
      ? await takeUp(project, world, seen, { ...options, pick })
      : undefined;
  const ids = options.pick === undefined ? earlyCards(project, board).map(({ id }) => id) : [];
  return takenUp ?? newsOf(project, world, seen, ids);
}
