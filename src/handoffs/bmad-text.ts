// The handoff for a project that has no active ticket, from BMAD's `bmm-workflow-status.md`. Pure.
import { failure, type Result } from '../model/failure.ts';
import { bullets, code, numbered } from '../support/markdown.ts';
import { fileGroup } from './files-text.ts';
import { asRole } from './names.ts';
import { quoted, renderHandoff } from './sections.ts';

const required = ['PROJECT_NAME', 'CURRENT_PHASE', 'NEXT_AGENT', 'NEXT_COMMAND'];

/** BMAD writes `NEXT_AGENT: pm`. Agents and people also write `- **Next Agent:** pm`, or a table's row. */
const fieldLine = /^[\s|*_`-]*([a-z][a-z\d_ ]{0,40}?)[*_` ]{0,8}[:=|](?:\*\*(?=\s))?(.*)$/i;

/** The first value of each field. One that is empty, or still the template's `{{placeholder}}`, is none. */
export function bmadFields(text: string): Map<string, string> {
  const fields = new Map<string, string>();
  for (const line of text.split('\n')) {
    const [, label = '', written = ''] = fieldLine.exec(line) ?? [];
    const key = label.toUpperCase().replaceAll(' ', '_');
    const value = (line.startsWith('|') ? written.replace(/\|\s*$/, '') : written)
      .trim()
      .replace(/^(\*\*|["'`])(.*)\1$/, '$2');
    if (value !== '' && !/^\{\{.*\}\}$/.test(value) && !fields.has(key)) fields.set(key, value);
  }
  return fields;
}

export function bmadHandoff(
  file: string,
  status: string,
  documents: readonly string[],
): Result<{ role: string; text: string }> {
  const fields = bmadFields(status);
  const missing = required.filter((key) => !fields.has(key));
  if (missing.length > 0) {
    return failure(
      'missing',
      `No ticket is active, and ${file} has no value for ${missing.join(', ')}.`,
      `Add a line such as "${missing[0] ?? ''}: …" for each, or run BMAD's workflow-status.`,
    );
  }
  const field = (key: string) => quoted(fields.get(key) ?? '');
  const labelled = (label: string, key: string) => (fields.has(key) ? [`${label}: ${field(key)}`] : []);
  const [project, phase, agent] = [field('PROJECT_NAME'), field('CURRENT_PHASE'), field('NEXT_AGENT')];
  const command = code(fields.get('NEXT_COMMAND') ?? '');
  const role = asRole(fields.get('NEXT_AGENT') ?? '');
  const finished = [1, 2, 3, 4].filter((number) => /^true/i.test(field(`PHASE_${number}_COMPLETE`)));
  const completed = [
    ...finished.map((number) => `Phase ${number} is complete.`),
    ...labelled('The latest workflow', 'CURRENT_WORKFLOW'),
    ...labelled('The latest agent', 'CURRENT_AGENT'),
  ];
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
    files: [
      fileGroup('Status', [code(file)]),
      fileGroup(
        'Documents',
        documents.map((each) => code(each)),
      ),
    ]
      .join('\n\n')
      .trim(),
    criteria: numbered([
      `The workflow ${command} has run to its end.`,
      'The status file names the step after it.',
    ]),
    next: numbered(['Read the status file.', `Load the ${agent} agent.`, `Run ${command}.`]),
  });
  return { role, text };
}
