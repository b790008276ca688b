// Reads, creates, adds and removes labels. Issues and pull requests share them.
import * as z from 'zod';
import { failed, type Result } from '../../../model/failure.ts';
import { isSameLabel, type EnsureLabelsOptions, type LabelSpec } from '../../../model/labels.ts';
import { oneLine } from '../../../support/text.ts';
import { arrayOf } from './client.ts';
import { acceptStatuses } from './failures.ts';
import { listUnder, type Repository } from './repository.ts';
import { applyPlan, type Write } from './writes.ts';

const labels = arrayOf(z.object({ name: z.string() }));
const maxDescriptionLength = 100;

const colours: Record<LabelSpec['colour'], string> = {
  purple: '8250df',
  blue: '0969da',
  green: '1a7f37',
  yellow: 'd4a72c',
  red: 'cf222e',
  sky: '80ccff',
};

export async function readLabels({ list, name }: Repository): Promise<Result<string[]>> {
  const found = await list(`list the labels of ${name}`, labels, 'labels');
  return failed(found) ? found : found.map((label) => label.name);
}

/** GitHub itself creates a label that is added and does not exist. */
export function addLabelRequest({ at }: Repository, number: number, name: string): Write {
  return ({ rest }) => rest.issues.addLabels({ ...at, issue_number: number, labels: [name] });
}

/** A 404 means that the label is already gone, because someone else or an earlier attempt removed it. */
export function removeLabelRequest({ at }: Repository, number: number, name: string): Write {
  return ({ rest }) => acceptStatuses([404], rest.issues.removeLabel({ ...at, issue_number: number, name }));
}

export function setLabel(
  repository: Repository,
  number: number,
  name: string,
  isOn: boolean,
): Promise<Result> {
  const goal = isOn ? `add the label ${name} to #${number}` : `take the label ${name} off #${number}`;
  return applyPlan(repository, number, goal, async () => {
    const present = await listUnder(repository, 'issues', number, 'labels', labels, { goal });
    if (failed(present)) return present;
    const found = present.find((label) => isSameLabel(label.name, name));
    if (isOn) return found ? [] : [addLabelRequest(repository, number, name)];
    return found ? [removeLabelRequest(repository, number, found.name)] : [];
  });
}

/** Creates the missing labels, and returns their names. */
export async function ensureLabels(
  repository: Repository,
  specs: readonly LabelSpec[],
  { isPreview }: EnsureLabelsOptions = {},
): Promise<Result<string[]>> {
  const distinct = specs.filter(
    (spec, index) => specs.findIndex(({ name }) => isSameLabel(name, spec.name)) === index,
  );
  let created: string[] | undefined;
  const problem = await applyPlan(repository, 'labels', `create labels in ${repository.name}`, async () => {
    const present = await readLabels(repository);
    if (failed(present)) return present;
    const missing = distinct.filter(({ name }) => !present.some((other) => isSameLabel(name, other)));
    created ??= missing.map(({ name }) => name);
    if (isPreview) return [];
    return missing.map(({ name, colour, description }): Write => {
      const fields = {
        name,
        color: colours[colour],
        description: oneLine(description, maxDescriptionLength),
      };
      return ({ rest }) => rest.issues.createLabel({ ...repository.at, ...fields });
    });
  });
  return problem ?? created ?? [];
}
