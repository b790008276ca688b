import * as useCases from '../../onboarding/doctor.ts';
import { indent, plain, plural } from '../../support/text.ts';
import type { Handled, ProjectContext } from '../context.ts';
import { exitCodes } from '../reply.ts';
import { green, lines, red } from '../style.ts';

const nameWidth = 16;

function diagnosisText({ name, ok, message, fix }: useCases.Diagnosis): string {
  const words = indent(plain(lines(message, fix && `Fix: ${fix}`)), nameWidth + 3).trimStart();
  return `${ok ? green('✔') : red('✘')} ${plain(name).padEnd(nameWidth)} ${words}`;
}

export async function doctor({ project, terminal }: ProjectContext): Handled {
  const checks = await useCases.doctor(project, (diagnosis) => terminal.say(diagnosisText(diagnosis)));
  const problems = checks.filter(({ ok }) => !ok).length;
  return {
    exitCode: problems === 0 ? exitCodes.done : exitCodes.failed,
    json: { ok: problems === 0, checks },
    text:
      problems === 0
        ? '\nAll is well. `tflo start` takes the top ticket.'
        : `\n${plural(problems, 'thing')} to mend.`,
  };
}
