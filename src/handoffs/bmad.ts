// Makes a handoff for a project that has no active ticket. BMAD is a method for working with agents, and
// records its progress in a status file in the output folder that was chosen at its installation.
import path from 'node:path';
import { failure, type Result } from '../model/failure.ts';
import type { Project } from '../model/project.ts';
import { isInside, listFolder } from '../support/files.ts';
import { blocks, bullets, code, numbered } from '../support/markdown.ts';
import { staysInside } from '../support/paths.ts';
import { asRole, escapeInline, renderHandoff, type Handoff } from './format.ts';
import { isFile, readRedactedText } from './store.ts';
import { fileGroup } from './ticket-text.ts';

const statusFile = 'bmm-workflow-status.md';
const installFolders = ['_bmad', '.bmad', 'bmad'];
const usualFolders = ['docs', 'docs/bmad', '_bmad-output', '_bmad-output/planning-artifacts', '.'];

interface BmadStatus {
  file: string;
  text: string;
  /** The other Markdown files beside it. */
  documents: string[];
}

export async function findBmadStatus({ folder, root }: Project): Promise<Result<BmadStatus>> {
  for (const projectFolder of new Set([folder, root])) {
    for (const candidateFolder of [...(await configuredFolders(projectFolder)), ...usualFolders]) {
      const dir = path.resolve(projectFolder, candidateFolder);
      const names = isInside(root, dir) ? (await listFolder(dir)).sort() : [];
      const name = names.find((each) => each.toLowerCase() === statusFile);
      const file = path.join(dir, name ?? statusFile);
      if (!name || !(await isFile(file)) || !(await staysInside(root, file))) continue;
      const others = names.filter((each) => each !== name && /\.md$/i.test(each));
      const documents = others.map((each) => path.join(dir, each));
      return { file, text: (await readRedactedText(file)) ?? '', documents };
    }
  }
  return failure(
    'missing',
    `No ticket is active, and there is no ${statusFile} in BMAD's output folder, in docs/ or at the top of the project.`,
    "Claim a ticket with `tflo triage`, name an earlier one with `tflo handoff ID`, or run BMAD's workflow-init.",
  );
}

async function configuredFolders(projectFolder: string): Promise<string[]> {
  const configs = await Promise.all(
    installFolders.map((name) => readRedactedText(path.join(projectFolder, name, 'bmm', 'config.yaml'))),
  );
  return configs.flatMap((config = '') => {
    const fields = bmadFields(config.replace(/ #.*/g, ''));
    return ['PLANNING_ARTIFACTS', 'OUTPUT_FOLDER'].flatMap(
      (key) => fields.get(key)?.replace('{project-root}', '.') ?? [],
    );
  });
}

const requiredFields = ['PROJECT_NAME', 'CURRENT_PHASE', 'NEXT_AGENT', 'NEXT_COMMAND'];

/** BMAD writes `NEXT_AGENT: pm`. Agents and people also write `- **Next Agent:** pm`, or a table's row. */
const fieldLine = /^[\s|*_`-]*([a-z][a-z\d_ ]{0,40}?)[*_` ]{0,8}[:=|](?:\*\*(?=\s))?(.*)$/i;

/** Returns the first value of each field, skipping empty ones and a template's `{{placeholder}}`. */
export function bmadFields(text: string): Map<string, string> {
  const fields = new Map<string, string>();
  for (const line of text.split('\n')) {
    const [, label = '', rawValue = ''] = fieldLine.exec(line) ?? [];
    const key = label.toUpperCase().replaceAll(' ', '_');
    const value = (line.startsWith('|') ? rawValue.replace(/\|\s*$/, '') : rawValue)
      .trim()
      .replace(/^(\*\*|["'`])(.*)\1$/, '$2');
    if (value !== '' && !/^\{\{.*\}\}$/.test(value) && !fields.has(key)) fields.set(key, value);
  }
  return fields;
}

export function bmadHandoff(file: string, statusText: string, documents: readonly string[]): Result<Handoff> {
  const fields = bmadFields(statusText);
  const missing = requiredFields.filter((key) => !fields.has(key));
  if (missing.length > 0) {
    return failure(
      'missing',
      `No ticket is active, and ${file} has no value for ${missing.join(', ')}.`,
      `Add a line such as "${missing[0] ?? ''}: …" for each, or run BMAD's workflow-status.`,
    );
  }
  const field = (key: string) => escapeInline(fields.get(key) ?? '');
  const labelled = (label: string, key: string) => (fields.has(key) ? [`${label}: ${field(key)}`] : []);
  const [project, phase, agent] = [field('PROJECT_NAME'), field('CURRENT_PHASE'), field('NEXT_AGENT')];
  const command = code(fields.get('NEXT_COMMAND') ?? '');
  const role = asRole(fields.get('NEXT_AGENT') ?? '');
  const finishedPhases = [1, 2, 3, 4].filter((number) => /^true/i.test(field(`PHASE_${number}_COMPLETE`)));
  const completed = [
    ...finishedPhases.map((number) => `Phase ${number} is complete.`),
    ...labelled('The latest workflow', 'CURRENT_WORKFLOW'),
    ...labelled('The latest agent', 'CURRENT_AGENT'),
  ];
  const documentPaths = documents.map((each) => code(each));
  const text = renderHandoff(`A handoff to the ${role}, for the project ${project}`, {
    completed: bullets(completed) || 'The status file records no finished work.',
    state: bullets([
      `Project: ${project}`,
      `Phase: ${phase}`,
      ...labelled('Type', 'PROJECT_TYPE'),
      ...labelled('Level', 'PROJECT_LEVEL'),
      ...labelled('Story', 'CURRENT_STORY'),
    ]),
    task: [
      `As the ${agent} agent of ${project}, run ${command}.`,
      ...labelled('Its aim', 'NEXT_ACTION'),
    ].join(' '),
    context: bullets([
      `The project follows the BMAD method, and is in phase ${phase}.`,
      `${code(file)} is the record of its progress, and this handoff was made from it.`,
      'tflo has no active ticket here, so there is no branch or worktree to take over.',
    ]),
    files: blocks(fileGroup('Status', [code(file)]), fileGroup('Documents', documentPaths)),
    criteria: numbered([
      `The workflow ${command} has run to its end.`,
      'The status file names the step after it.',
    ]),
    next: numbered(['Read the status file.', `Load the ${agent} agent.`, `Run ${command}.`]),
  });
  return { role, text };
}
