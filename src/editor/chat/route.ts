import { routeWords, type Routed } from '../../api/use-cases/say.ts';

export interface Request {
  /** The slash command, without its slash. */
  command?: string | undefined;
  prompt: string;
}

const takingAnId = ['start', 'resume', 'status', 'pause', 'abort'] as const;

/** A slash command is the first word of the sentence, but may also name what plain words cannot. */
export function routeRequest({ command = '', prompt }: Request): Routed {
  const routed = routeWords(`${command === 'next' ? 'dry run' : command} ${prompt}`);
  const named = takingAnId.find((each) => each === command);
  const id = prompt.trim();
  // An id such as `triage-12`, a file's name or a card's address. A plain word may be a "don't".
  const isName = /^\S*\d\S*$/.test(id) && !id.endsWith('?');
  return 'question' in routed && named && isName ? { command: named, id } : routed;
}
