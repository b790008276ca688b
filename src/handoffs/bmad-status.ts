// Finds BMAD's status file, which lies in the output folder that its installer was given.
import path from 'node:path';
import { failure, type Result } from '../model/failure.ts';
import type { Project } from '../model/project.ts';
import { isInside, listFolder } from '../support/files.ts';
import { staysInside } from '../support/links.ts';
import { bmadFields } from './bmad-text.ts';
import { isFile, readSaved } from './store.ts';

const statusFile = 'bmm-workflow-status.md';
const installFolders = ['_bmad', '.bmad', 'bmad'];
const usualFolders = ['docs', 'docs/bmad', '_bmad-output', '_bmad-output/planning-artifacts', '.'];

export interface BmadStatus {
  file: string;
  text: string;
  /** The other Markdown files beside it. */
  documents: string[];
}

export async function findBmadStatus({ folder, root }: Project): Promise<Result<BmadStatus>> {
  for (const top of new Set([folder, root])) {
    for (const place of [...(await configuredFolders(top)), ...usualFolders]) {
      const dir = path.resolve(top, place);
      const names = isInside(root, dir) ? (await listFolder(dir)).sort() : [];
      const name = names.find((each) => each.toLowerCase() === statusFile);
      const file = path.join(dir, name ?? statusFile);
      if (!name || !(await isFile(file)) || !(await staysInside(root, file))) continue;
      const documents = names.filter((each) => each !== name && /\.md$/i.test(each));
      return {
        file,
        text: (await readSaved(file)) ?? '',
        documents: documents.map((each) => path.join(dir, each)),
      };
    }
  }
  return failure(
    'missing',
    `No ticket is active, and there is no ${statusFile} in BMAD's output folder, in docs/ or at the top of the project.`,
    "Claim a ticket with `tflo triage`, name an earlier one with `tflo handoff ID`, or run BMAD's workflow-init.",
  );
}

async function configuredFolders(top: string): Promise<string[]> {
  const configs = await Promise.all(
    installFolders.map((name) => readSaved(path.join(top, name, 'bmm', 'config.yaml'))),
  );
  return configs.flatMap((config = '') => {
    const fields = bmadFields(config.replace(/ #.*/g, ''));
    return ['PLANNING_ARTIFACTS', 'OUTPUT_FOLDER'].flatMap(
      (key) => fields.get(key)?.replace('{project-root}', '.') ?? [],
    );
  });
}
