// A tflo.json can come with a clone, so an opening that exposes credentials is used only once the person has accepted
// it. Each accepted opening is an empty file in tflo's own folder, where no repository can put one.
import path from 'node:path';
import { describeOpenings, type Opening } from '../../model/denials.ts';
import { failure, type Failure } from '../../model/failure.ts';
import type { Environment } from '../../model/ports/processes.ts';
import { listFolder, writeAtomically } from '../../support/files.ts';
import { digest, oneLine } from '../../support/text.ts';
import { traceLinks } from './mounts.ts';
import { findExposure } from './openings.ts';
import { expandPath, type Places } from './places.ts';

export interface ExposingOpening extends Opening {
  /** One sentence that names the opening, and says what it exposes. */
  description: string;
}

const folderOf = ({ sandboxData }: Places) => path.join(sandboxData, 'accepted-openings');

/** A path counts by where it leads, so that a link which is changed later needs accepting again. */
function leadsTo({ setting, target }: Opening, places: Places): string {
  const isPath = setting === 'read' || setting === 'write' || setting === 'sockets';
  return isPath ? traceLinks(expandPath(target, places)).realPath : target;
}

const fileNameOf = (opening: Opening, places: Places) =>
  digest(JSON.stringify([opening.setting, leadsTo(opening, places), opening.isForAgents]));

export async function findUnaccepted(
  openings: readonly Opening[],
  places: Places,
  env: Environment,
): Promise<ExposingOpening[]> {
  const accepted = openings.length > 0 ? await listFolder(folderOf(places)) : [];
  return openings.flatMap((opening) => {
    const exposure = accepted.includes(fileNameOf(opening, places))
      ? undefined
      : findExposure(opening, places, env);
    if (exposure === undefined) return [];
    const real = leadsTo(opening, places);
    const name = `${describeOpenings([opening])}${real === opening.target ? '' : ` (${real})`}`;
    return { ...opening, description: oneLine(`${name} ${exposure}.`, 9000) };
  });
}

export async function recordAccepted(openings: readonly Opening[], places: Places): Promise<void> {
  for (const opening of openings)
    await writeAtomically(path.join(folderOf(places), fileNameOf(opening, places)), '');
}

export function unacceptedFailure(openings: readonly ExposingOpening[]): Failure {
  return failure(
    'settings',
    `tflo.json opens the sandbox in a way that you have not accepted on this machine: ${openings.map(({ description }) => description).join(' ')}`,
    'Run `tflo trust` to see all that waits for you, and `tflo trust --accept` if agents and their code may have it. Otherwise remove it from tflo.json.',
  );
}
