// Works out which command a chat request asks for.
import { routeWords, type Routed } from '../../api/use-cases/say.ts';

export interface Request {
  /** The slash command, without its slash. */
  command?: string | undefined;
  prompt: string;
}

const steeringCommands = ['tell', 'take-over', 'rework', 'diff', 'plan', 'answer'] as const;

/** A slash command whose text is the user's own words, and so is not matched against phrases. */
export interface Steering {
  command: (typeof steeringCommands)[number];
  id?: string;
  text: string;
}

/** The text may begin with a ticket's id. Where words could follow, a number needs a `#` or must be a known id. */
export function parseSteering(
  { command: name, prompt }: Request,
  tickets: readonly { id: string }[],
): Steering | undefined {
  const command = steeringCommands.find((each) => each === name);
  if (!command) return undefined;
  const [, hash, id = '', rest = ''] = /^(#?)([\w.-]*\d):?(?:\s+([^]*))?$/.exec(prompt.trim()) ?? [];
  const takesText = command === 'tell' || command === 'rework' || command === 'answer';
  const isId =
    id !== '' && (hash === '#' || (!takesText && rest === '') || tickets.some((ticket) => ticket.id === id));
  return isId ? { command, id, text: rest } : { command, text: prompt.trim() };
}

const commandsWithId = ['start', 'resume', 'status', 'pause', 'abort'] as const;

/** A slash command counts as the sentence's first word. It also accepts ids that plain words do not. */
export function routeRequest({ command = '', prompt }: Request): Routed {
  const routed = routeWords(`${command === 'next' ? 'dry run' : command} ${prompt}`);
  const commandWithId = commandsWithId.find((each) => each === command);
  const id = prompt.trim();
  // Accept an id such as `triage-12`, a file name or a URL. A word without a digit is refused, as it could be "don't".
  const looksLikeId = /^\S*\d\S*$/.test(id) && !id.endsWith('?');
  return 'question' in routed && commandWithId && looksLikeId ? { command: commandWithId, id } : routed;
}
