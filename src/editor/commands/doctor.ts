import { cancelled, failed } from '../../model/failure.ts';
import { doctor as diagnose, type Diagnosis } from '../../onboarding/doctor.ts';
import { plural } from '../../support/text.ts';
import { forPalette } from '../palette.ts';
import { chooseFolder } from './choose.ts';
import type { Command } from './command.ts';

export const doctor: Command = async ({ workspace, jobs, reports }, given) => {
  const folder = await chooseFolder(workspace, given);
  if (!folder || failed(folder)) return folder;
  const found = await jobs.runIn(folder, 'Trying everything that a ticket needs', async (project, say) => {
    const diagnoses = await diagnose(project, ({ name, message }) => say(`${name}: ${message}`));
    return project.host.signal.aborted ? cancelled() : diagnoses;
  });
  if (failed(found)) return found;
  const count = found.filter(({ ok }) => !ok).length;
  const verdict = count === 0 ? 'is ready for tflo' : `has ${plural(count, 'problem')}`;
  await reports.show('doctor', [`${folder.name} ${verdict}.`, '', ...found.flatMap(linesOf)]);
  return found;
};

function linesOf({ name, ok, message, fix }: Diagnosis): string[] {
  const line = `${ok ? '✓' : '✗'} ${name}: ${message.replaceAll('\n', '\n    ')}`;
  return fix === undefined ? [line] : [line, `    Fix: ${forPalette(fix)}`];
}
