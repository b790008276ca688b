// Tries what `init` has just written. It finds checks by reading files, so one may turn out not to work here at all,
// as when a linter has settings but is not installed. Such a check would stop every ticket, so it is taken out again.
import path from 'node:path';
import { applyEdits, modify } from 'jsonc-parser';
import { failed } from '../model/failure.ts';
import { notify } from '../model/host.ts';
import { isSandboxOn, settingsFile, type Project } from '../model/project.ts';
import { writeAtomically } from '../support/files.ts';
import { encodeText } from '../support/text-file.ts';
import type { ReportDiagnosis } from './diagnosis.ts';
import { trySandboxedParts } from './doctor.ts';
import { tryAndOfferOpenings, type OfferOptions } from './offer-openings.ts';
import { readSettingsText } from './setup/draft.ts';

/** Without these, nothing would be checked. */
const essentialChecks = ['test', 'build'];

/** Returns a sentence for each problem. `proposed` names the checks that `init` has added. */
export async function trySandbox(
  project: Project,
  { proposed = [], ...options }: OfferOptions & { proposed?: readonly string[] },
): Promise<string[]> {
  if (!isSandboxOn(project)) return [];
  notify(project.host, "Trying the agent's login, the setup command and the checks in the sandbox.");
  const before = await readSettingsText(project);
  const unusable = new Map<string, string>();
  const trial = (current: Project, report: ReportDiagnosis) =>
    trySandboxedParts(current, (name, result) => {
      const check = proposed.find((each) => name === `check ${each}` && !essentialChecks.includes(each));
      if (check !== undefined && failed(result) && result.kind === 'missing')
        unusable.set(check, result.cause);
      else if (check !== undefined) unusable.delete(check);
      report(name, result);
    });
  const diagnoses = await tryAndOfferOpenings(project, trial, options);
  const problems = diagnoses
    .filter(({ name, ok }) => !ok && !unusable.has(name.replace('check ', '')))
    .map(({ message, fix = '' }) => `${message}\n${fix}`);
  if (unusable.size === 0) return problems;

  // Any openings go too, since they may have been only for those checks. Another trial finds those that are needed.
  const hadOpenings = (await readSettingsText(project)).text !== before.text;
  const without = (text: string, name: string) =>
    applyEdits(
      text,
      modify(text, ['checks', name], undefined, { formattingOptions: { insertSpaces: true, tabSize: 2 } }),
    );
  const text = [...unusable.keys()].reduce(without, before.text);
  await writeAtomically(path.join(project.folder, settingsFile), encodeText(text, before.format));
  const notes = [...unusable].map(
    ([name, cause]) => `The check "${name}" is left out of ${settingsFile}. Add it once it works. ${cause}`,
  );
  const reopened = hadOpenings ? await project.reopen() : undefined;
  if (failed(reopened)) return [...notes, `${reopened.cause}\n${reopened.fix}`];
  return [...notes, ...(reopened ? await trySandbox(reopened, options) : problems)];
}
