import { failed, type Result } from '../../model/failure.ts';
import { adaptersFor, type Project } from '../../model/project.ts';
import type { Board } from '../../model/ticket.ts';
import { earlyCards, type Elsewhere } from '../../runtime/ranked-board.ts';
import { newsOf } from './other-machines.ts';
import { look } from './remote-state.ts';

/** For ranking a board without claiming from it. It changes none of the project's files. */
export async function boardNews(project: Project, board: Board): Promise<Result<Map<string, Elsewhere>>> {
  const git = await adaptersFor(project).git();
  if (failed(git)) return git;
  const place = { repository: git.repository, layout: project.layout };
  const seen = await look(place);
  return failed(seen)
    ? seen
    : newsOf(
        project,
        place,
        seen,
        earlyCards(project, board).map(({ id }) => id),
      );
}
