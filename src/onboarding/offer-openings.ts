// Repeats a trial in the sandbox, and between the rounds offers the openings that it turned out to need. One denial
// often hides the next, as when `setup` cannot reach its registry and so the tests never get to their database.
import {
  deniedRunOf,
  describeDenials,
  describeOpenings,
  openingsFor,
  ordinaryDenials,
} from '../model/denials.ts';
import { failed } from '../model/failure.ts';
import { notify } from '../model/host.ts';
import { settingsFile, type Project } from '../model/project.ts';
import { addOpenings } from '../runtime/openings.ts';
import { toDiagnosis, type Diagnosis, type ReportDiagnosis } from './diagnosis.ts';

export interface OfferOptions {
  /** Adds the openings without asking. A credential is never among them. */
  allow?: boolean;
  onDiagnosis?: (diagnosis: Diagnosis) => void;
}

const maxRounds = 5;

/** Returns the diagnoses of the last round. */
export async function tryAndOfferOpenings(
  project: Project,
  trial: (project: Project, report: ReportDiagnosis) => Promise<void>,
  options: OfferOptions,
  round = 1,
): Promise<Diagnosis[]> {
  const { host } = project;
  const results: Parameters<ReportDiagnosis>[] = [];
  await trial(project, (name, result) => {
    results.push([name, result]);
    options.onDiagnosis?.(toDiagnosis(name, result));
  });
  const diagnoses = results.map((each) => toDiagnosis(...each));
  const runs = results
    .flatMap(([, result]) => deniedRunOf(result) ?? [])
    .map((run) => ({ ...run, denials: ordinaryDenials(run.denials) }))
    .filter(({ denials }) => denials.length > 0);
  if (runs.length === 0 || round === maxRounds || host.signal.aborted) return diagnoses;

  const openings = runs.flatMap(openingsFor);
  const reasons = runs.map((run) => describeDenials(run));
  const entries = describeOpenings(openings);
  if (!options.allow && !(await host.confirm?.(`Put ${entries} in ${settingsFile}?`, reasons)))
    return diagnoses;
  const reopened = (await addOpenings(project, openings)) ?? (await project.reopen());
  if (failed(reopened)) return [...diagnoses, toDiagnosis('sandbox', reopened)];
  notify(host, `${reasons.join(' ')} ${settingsFile} now has ${entries}.`);
  return tryAndOfferOpenings(reopened, trial, options, round + 1);
}
