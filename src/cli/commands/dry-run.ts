import * as useCases from '../../api/use-cases/board.ts';
import { failed } from '../../model/failure.ts';
import type { RankedView } from '../../model/views.ts';
import type { Handled, ProjectContext } from '../context.ts';
import { skippedText } from '../render/run.ts';
import { exitCodes } from '../reply.ts';
import { lines } from '../style.ts';
import { table, type Cell } from '../table.ts';

function row({ id, url, type, score, parts, title }: RankedView): Cell[] {
  const counted = Object.entries(parts).filter(([, points]) => points !== 0);
  return [
    { text: id, url },
    type,
    { text: String(score), isNumber: true },
    counted.map(([name, points]) => `${name} ${points}`).join(' + '),
    title,
  ];
}

export async function dryRun({ project }: ProjectContext): Handled {
  const ranking = await useCases.dryRun(project);
  if (failed(ranking)) return ranking;
  const [first] = ranking.ranked;
  const text = lines(
    first
      ? table(['ID', 'Type', 'Score', 'Made of', 'Title'], ranking.ranked.map(row))
      : 'No ticket is waiting.',
    ranking.hint,
    skippedText(ranking.skipped),
    first && `\n\`tflo start\` would take ticket ${first.id}.`,
  );
  return { exitCode: exitCodes.done, json: ranking, text };
}
