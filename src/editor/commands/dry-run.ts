import { dryRun as rank } from '../../api/use-cases/board.ts';
import { failed } from '../../model/failure.ts';
import type { RankedView } from '../../model/views.ts';
import { oneLine } from '../../support/text.ts';
import { nameOf } from '../../support/ticket-wording.ts';
import { forPalette } from '../palette.ts';
import { chooseFolder } from './choose.ts';
import type { Command } from './command.ts';

export const dryRun: Command = async ({ workspace, jobs, reports }, given) => {
  const folder = await chooseFolder(workspace, given);
  if (!folder || failed(folder)) return folder;
  const ranking = await jobs.runIn(folder, 'Reading the board', rank);
  if (failed(ranking)) return ranking;
  const { ranked, skipped, hint } = ranking;
  await reports.show('dry run', [
    ranked.length > 0 ? 'Start would take the first of these. Nothing was changed.' : 'No ticket is waiting.',
    ...(hint === undefined ? [] : [hint]),
    '',
    ...ranked.flatMap(rankedLines),
    ...(skipped.length > 0 ? ['', 'Skipped:'] : []),
    ...skipped.map((card) => `- ${oneLine(nameOf(card))}: ${forPalette(card.reason)}`),
  ]);
  return ranking;
};

function rankedLines(card: RankedView, index: number): string[] {
  const parts = Object.entries(card.parts).map(([part, points]) => `${part} ${points}`);
  return [
    `${index + 1}. ${oneLine(nameOf(card))}`,
    `    ${card.type}; score ${card.score} (${parts.join(', ')})`,
  ];
}
