// Works out which command a chat request asks for.
import { routeWords, type Routed } from '../../api/use-cases/say.ts';

export interface Request {
  /** The slash command, without its slash. */
  command?: string | undefined;
  prompt: string;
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
