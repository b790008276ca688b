// `tflo say`: maps a sentence such as "start the next ticket" to one command. Each clause must match a phrase
// completely, so an unrelated word never runs anything.
import { anyTicketId } from '../../integrations/providers.ts';
import { asTicketId } from '../../triage/pick.ts';

export type Route =
  | { command: 'dry-run' }
  | { command: 'start' | 'resume' | 'status' | 'pause' | 'abort'; id?: string }
  | { command: 'loop'; count: number };

export type Routed = Route | { question: string };

const units = 'one two three four five six seven eight nine'.split(' ');
const teens = 'ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen'.split(' ');
const tens = 'twenty thirty forty fifty sixty seventy eighty ninety'.split(' ');
const numberWords = new Map<string, number>([
  ...[...units, ...teens].map((word, index) => [word, index + 1] as const),
  ...tens.map((word, index) => [word, (index + 2) * 10] as const),
]);
const numberWord = new RegExp(
  `\\b(?:(${tens.join('|')})[ -](${units.join('|')})|(?<!(?:next|top|this|new) )(${[...numberWords.keys()].join('|')}))\\b`,
  'g',
);

const ticketNoun = '(?:ticket|card|issue|task)';
const id = `(?:(?:the )?${ticketNoun} )?(?:number |#)?(?<id>${anyTicketId()}|(?:flow|skill)-\\d[\\w-]*)`;
const currentTicket = `(?:it|this|(?:(?:this|that|the|my) )?(?:current |active )?(?:${ticketNoun}|one|work)|${id})`;
const nextTicket = `(?:(?:(?:the|a|my) )?(?:next |top |new |another )?${ticketNoun}|(?:the )?(?:next|top)(?: one)?|${id})`;
const count = '(?<count>[1-9]\\d{0,3})';
const loopUnits = `(?:more )?(?:cycle|loop|round|${ticketNoun})s?`;
const showVerb = '(?:show|tell|give|check|get)(?: me)?';

const phrases: [Route['command'], string][] = [
  ['start', `(?:start|begin)(?: work| working| a cycle)?(?:(?: on| with)? ${nextTicket})?|get started`],
  ['start', `(?:claim|take|grab|pick up|work on) ${nextTicket}|next ${ticketNoun}`],
  [
    'dry-run',
    `(?:${showVerb} )?(?:what|which ${ticketNoun}) (?:should|shall|can|do|to)(?: i| we)? (?:work on|do)(?: next| today)?`,
  ],
  ['dry-run', `(?:${showVerb} )?what is (?:up )?(?:next|waiting)|(?:do a )?dry[ -]?run`],
  [
    'resume',
    `(?:resume|continue|unpause|carry on|go on|keep going)(?: work| working)?(?:(?: on| with)? ${currentTicket})?`,
  ],
  ['resume', 'where (?:was i|were we)|(?:resume|continue|pick up) (?:from )?where (?:i|we|you) left off'],
  [
    'status',
    `(?:(?:${showVerb}|what is) )?(?:the |my )?(?:current )?(?:status|state|progress)(?:(?: of| on| for)? ${currentTicket})?`,
  ],
  ['status', 'what is (?:going on|happening)|how is it going|where (?:am i|are we)'],
  [
    'pause',
    `(?:stop|cancel|pause|halt)(?: work| working)?(?:(?: on)? ${currentTicket}| (?:the |this )?(?:loop|looping|agent|run|cycle))?`,
  ],
  ['abort', `abort(?: ${currentTicket})?`],
  ['abort', `(?:release|abandon|unclaim|give back|give up on) ${currentTicket}`],
  ['abort', `(?:give|hand) ${currentTicket} back`],
  ['loop', `(?:(?:run|start|do) a )?loop(?: for| of| through| over)? ${count}(?: times?| ${loopUnits})?`],
  ['loop', `(?:(?:do|run|start|take|work through|work on) )?(?:the next )?${count} ${loopUnits}`],
];

const negation = /\b(?:no|not|never|nevermind|dont|cant|wont|cannot|without|neither|nor)\b|n't\b/;
const politeRequest =
  /\b(?:(?:can|could|would|will) you|i (?:want|need|would like)(?: you)? to|let's|lets|let us|go ahead and)\b/g;
const filler =
  /\b(?:please|pls|kindly|just|(?:right |for )?now|ok|okay|hey|hi|tflo|thanks|thank you|for me)\b/g;
const examples = 'start, see what to work on, resume, see the status, pause, abort, or loop 3';
const notUnderstood = { question: `What should tflo do: ${examples}?` };
const maxWordsLength = 2000;

export function routeWords(words: string): Routed {
  if (words.length > maxWordsLength) return notUnderstood;
  const text = normalised(words);
  if (negation.test(text)) return { question: `That says what not to do. What should tflo do: ${examples}?` };
  const clauses = text
    .replace(politeRequest, ' ')
    .replace(filler, ' ')
    .split(/[,;!?]|\.(?!\d)|\b(?:and|then)\b/)
    .map((clause) => clause.replace(/ +/g, ' ').trim())
    .filter(Boolean);
  const routes = clauses.map((clause) => routeClause(clause, words)).filter((route) => route !== undefined);
  const [route] = routes;
  if (clauses.join(' ') === 'loop')
    return { question: 'How many tickets should the loop take, as in "loop 3"?' };
  if (!route || routes.length < clauses.length) return notUnderstood;

  const commands = [...new Set(routes.map(commandLine))].map((line) => `\`${line}\``);
  if (commands.length > 1) return { question: `Which one should run: ${commands.join(' or ')}?` };
  // "Abort?" is only a question, while "could you abort?" and "where was I?" are requests.
  const onlyReads = route.command === 'status' || route.command === 'dry-run';
  const isOnlyQuestion = text.includes('?') && !/\b(?:(?:can|could|would|will) you|where)\b/.test(text);
  return isOnlyQuestion && !onlyReads ? { question: `Do you want to run \`${commandLine(route)}\`?` } : route;
}

export function commandLine(route: Route): string {
  if (route.command === 'loop') return `tflo loop ${route.count}`;
  if (route.command === 'dry-run' || route.id === undefined) return `tflo ${route.command}`;
  return `tflo ${route.command} ${route.command === 'start' ? '--pick ' : ''}${route.id}`;
}

function normalised(words: string): string {
  const sum = (parts: unknown[]) =>
    parts.reduce<number>((total, word) => total + (numberWords.get(String(word)) ?? 0), 0);
  return words
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[‘’]/g, "'")
    .replace(/[\s"“”`]+/g, ' ')
    .replace(/\b(what|how)'?s\b/g, '$1 is')
    .replace(/\bi'd\b/g, 'i would')
    .replace(/\bloop (once|twice)\b/, (_all, times) => `loop ${times === 'once' ? 1 : 2}`)
    .replace(numberWord, (_all, ...parts: unknown[]) => String(sum(parts.slice(0, 3))));
}

function routeClause(clause: string, words: string): Route | undefined {
  for (const [command, phrase] of phrases) {
    const found = new RegExp(`^(?:${phrase})$`, 'i').exec(clause);
    if (!found) continue;
    const { id: named, count: times } = found.groups ?? {};
    if (command === 'loop') return { command, count: Number(times) };
    if (command === 'dry-run' || named === undefined) return { command };
    // The clause is in lowercase, but an id such as ENG-12 keeps its capitals.
    const typed = words.match(new RegExp(anyTicketId(), 'g'))?.find((each) => each.toLowerCase() === named);
    return { command, id: asTicketId(typed ?? named) };
  }
  return undefined;
}
