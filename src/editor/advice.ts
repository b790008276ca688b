// Rewords advice for the editor. tflo's messages suggest a command in a span such as `tflo resume 42`, and are stored
// that way. The editor reads each span as data: it shows its own command's title instead, and can offer a button.
import type { CommandName } from '../api/commands.ts';
import type { Failure } from '../model/failure.ts';

/** The editor's way to do what a CLI command does. */
interface Suggestion {
  /** The editor command's id, without `tflo.`. */
  command: string;
  /** The title of its button. */
  title: string;
  /** What a sentence calls it. */
  wording: string;
  id?: string;
  options?: Record<string, unknown>;
}

type Equivalent = [command: string, title: string, takesId?: true];

/** For each CLI command that advice may suggest: the editor's command, its title in package.json, and whether it takes a ticket's id. */
export const editorCommands: Record<Exclude<CommandName, 'say' | 'import'>, Equivalent> = {
  init: ['setup', 'Set Up'],
  doctor: ['doctor', 'Doctor'],
  trust: ['trust', 'Review Git Changes'],
  demo: ['demo', 'Try the Demo'],
  'dry-run': ['dryRun', 'Dry Run'],
  start: ['start', 'Start', true],
  triage: ['triage', 'Triage', true],
  loop: ['loop', 'Loop Over Tickets'],
  backfill: ['backfill', 'Adopt My Work for a Ticket'],
  flow: ['flow', 'Start a Flow'],
  skill: ['skill', 'Build a Skill'],
  prove: ['prove', 'Prove This Branch'],
  verify: ['verify', 'Verify', true],
  implement: ['implement', 'Implement', true],
  'create-pr': ['createPr', 'Create Pull Request', true],
  resume: ['resume', 'Resume', true],
  pause: ['pause', 'Pause', true],
  tell: ['tell', 'Tell the Agent', true],
  'take-over': ['takeOver', 'Take Over', true],
  abort: ['abort', 'Abort', true],
  answer: ['answer', 'Answer', true],
  status: ['status', 'Show Status', true],
  log: ['showLog', 'Show Log', true],
  diff: ['diff', 'Show the Change', true],
  handoff: ['handoff', 'Write a Handoff', true],
  'handoff-receive': ['handoffReceive', 'Receive a Handoff'],
  rework: ['rework', 'Rework', true],
  sync: ['sync', 'Sync'],
  conduct: ['conduct', 'Conduct'],
};

const inPalette = (command: string, title: string, detail = '') => ({
  command,
  title,
  wording: `"tflo: ${title}"${detail}`,
});
const proveButton = (title: string, options: Suggestion['options']) => ({
  command: 'prove',
  title,
  wording: `"${title}"`,
  options,
});

/** The flags that change what the editor's equivalent is. */
const suggestionsByFlag: Record<string, Suggestion> = {
  'start --pick': inPalette('startCard', 'Start This Ticket'),
  'rework --note': inPalette('followUp', 'Ask for a Follow-up'),
  'sync --dry-run': inPalette('previewSync', 'Preview a Sync'),
  'loop --keep-going': inPalette('loop', 'Loop Over Tickets', ' with "Keep going"'),
  'trust --restore': inPalette('trust', 'Review Git Changes', ' (Put Back)'),
  'trust --accept': inPalette('trust', 'Review Git Changes', ' (Keep)'),
  'prove --base': proveButton('Prove Against Another Base', { base: '' }),
  'prove --no-review': proveButton('Prove Without Review', { review: false }),
};

/** These flags are for running tflo in CI. Only a command line can cause a message that names one. */
const cliOnlyFlags = ['--actions', '--plan', '--run'];

const commandSpan = /`tflo ([^`]+)`/g;

function parseSuggestion(commandLine: string): Suggestion | undefined {
  const [name = '', ...args] = commandLine.split(' ');
  if (!Object.hasOwn(editorCommands, name) || args.some((arg) => cliOnlyFlags.includes(arg)))
    return undefined;
  const [command, title, takesId] = editorCommands[name as keyof typeof editorCommands];
  // The id comes last, after `answer`'s option. A word in capitals, such as ID, is a placeholder.
  const last = args.slice(name === 'answer' ? 1 : 0).at(-1) ?? '';
  const id = takesId && /^(?![A-Z]+$)\w[\w.-]*$/.test(last) ? last : undefined;
  return {
    ...(args.map((arg) => suggestionsByFlag[`${name} ${arg}`]).find(Boolean) ?? inPalette(command, title)),
    id,
  };
}

/** Replaces each suggested CLI command with the editor's name for it. Never pass it a ticket's own text. */
export function inEditorWords(advice: string): string {
  return advice.replace(commandSpan, (span, line: string) => parseSuggestion(line)?.wording ?? span);
}

/** The commands that the advice suggests and that a button can run, each once. */
export function suggestionsIn(advice: string): Suggestion[] {
  // Advice about a missing token names Set Up directly, because `tflo init` stores no token.
  const text = advice.replaceAll('"tflo: Set Up"', '`tflo init`');
  const all = [...text.matchAll(commandSpan)].flatMap(([, line = '']) => parseSuggestion(line) ?? []);
  const runnable = all.filter(({ command, id }) => command !== 'startCard' || id !== undefined);
  return [...new Map(runnable.map((each) => [each.title, each])).values()];
}

export function failureText({ cause, fix }: Failure): string {
  return inEditorWords(`${cause} ${fix}`);
}
