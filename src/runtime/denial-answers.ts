// Applies an answer about the sandbox's denials to this machine. That happens where the answer is given, just before it
// is recorded, and never because of a journal entry: a journal can come from another machine. It is safe to repeat.
import {
  describeOpenings,
  openingsFor,
  ordinaryDenials,
  targetName,
  variableDenials,
} from '../model/denials.ts';
import type { Escalation } from '../model/escalation.ts';
import type { Result } from '../model/failure.ts';
import { notify } from '../model/host.ts';
import type { Project } from '../model/project.ts';
import { oneLine } from '../support/text.ts';
import { declinedOnBase } from './denial-judge.ts';
import { acceptOpenings, addOpenings, exposesCredentialsHere } from './openings.ts';

export async function applyDenialAnswer(
  project: Project,
  { denied, options }: Escalation,
  option: string,
): Promise<Result> {
  if (!denied) return undefined;
  if (option === 'continue' && denied.isOnBase) await declinedOnBase(project).add(denied.denials);
  if (option !== 'allow' && option !== 'expose') return undefined;

  // The question may have been asked on another machine, so this one judges again what is a credential. A variable
  // is opened only if the option that the person chose names it.
  const shownWords = options.find(({ id }) => id === option)?.label.split(/,? /) ?? [];
  const variables = variableDenials(denied.denials).filter(
    (denial) => option === 'expose' && shownWords.includes(targetName(denial)),
  );
  const others = ordinaryDenials(denied.denials).filter(({ setting }) => setting !== 'env');
  const openings = openingsFor({ ...denied, denials: [...others, ...variables] }).filter(
    (opening) => opening.setting === 'env' || !exposesCredentialsHere(project, opening),
  );
  if (openings.length === 0) return undefined;
  await acceptOpenings(project, openings);
  const problem = await addOpenings(project, openings);
  if (!problem) notify(project.host, oneLine(`tflo.json now has ${describeOpenings(openings)}.`, 2000));
  return problem;
}
