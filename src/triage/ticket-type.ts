// Works out a ticket's type, such as bug or feature, from its title and its labels.
import { normalizeName } from '../model/lists.ts';
import { isDocumentType, type TicketSummary, type TicketType } from '../model/ticket.ts';

/** Words that name a type when they are marked as a prefix: `fix(ui):`, `[Bug]`, `Docs - `. */
const prefixWords: Record<TicketType, string[]> = {
  bug: ['bug', 'bugfix', 'fix', 'hotfix'],
  feature: ['feat', 'feature', 'add'],
  refactor: ['refactor', 'refactoring'],
  discovery: ['research', 'spike', 'discovery'],
  design: ['design', 'ux'],
  doc: ['doc', 'docs', 'documentation'],
  code: ['code', 'chore'],
};

/** Words that name a type by merely coming first. "Fix" and "Bug" begin too many other titles. */
const leadingWords = ['add', 'refactor', 'research', 'spike', 'design'];

/** In order of precedence, for a ticket that has several of these labels. */
const labelNames: [TicketType, string[]][] = [
  ['bug', ['bug', 'bugs', 'bugfix', 'bugreport', 'confirmedbug', 'defect', 'regression', 'crash']],
  ['design', ['ux', 'designteam', 'design']],
  ['doc', ['documentation', 'docs', 'doc']],
  ['refactor', ['refactor', 'refactoring']],
  ['discovery', ['discovery', 'research', 'spike']],
  ['feature', ['feature', 'featurerequest']],
];

/** These labels ask for a change to the product, but do not say whether a test can show it. */
const changeLabels = ['enhancement', 'improvement', 'chore'];

/** As in `type: bug`, `kind/bug` and `C-bug`. */
const labelPrefix = /^\P{L}*(?:(?:type|kind|category|issue)\s*[:/ -]|[ct]\s*[:/-])/iu;

/** As in `bug :bug:`. */
const emojiName = /(?<=^|\s):[\w+-]+:/g;
/** As in `bug: confirmed` and `bug/ui`. */
const bugSuffix = /(?<=^\P{L}*bug)\s*[:/(].*/iu;

/** What "Add" can add without changing behavior, so that no test fails before it. */
const addsNoBehavior = new RegExp(
  String.raw`^add (?:(?!(?:for|to|of|in|on|with|that|when|and) )\S+ ){0,3}?\W?(?:${[
    String.raw`tests|specs|test (?:for|of|to|that|cases?|coverage|suite)|test$|(?:test|code) coverage|benchmarks?`,
    String.raw`codeowners|readme|licen[cs]e(?: file|$)|changelog|contributing|gitignore|editorconfig|dependabot`,
    String.raw`ci|github actions?|(?:issue|pr|pull request) templates?`,
    String.raw`docs|documentation|jsdoc|docstrings?|(?:code|doc) comments|type (?:hints|annotations)`,
  ].join('|')})(?![\w-])(?! (?:page|tab|button|panel|screen|view|menu|command|endpoint)\b)`,
  'i',
);

/** In "Design tab is blank", the first word is part of a name, and not an instruction. */
const describesFault =
  /^\w+ (?:(?!(?:a|an|the|why|how|what|whether|if|which|that|when|for|to)\b)\S+ ){1,2}(?:is|are|isn|aren|does|doesn|won|cannot|crashes|fails|hangs|freezes|throws|shows|broken|not)\b/i;

const titlePrefix = /^(?:\[([^\]]{1,20})\]|([a-z ]{1,20}?)(?:\([^)]{0,60}\))?!?(?:\s*[:：]|\s+[-–—]\s))/i;

export function detectType(ticket: Pick<TicketSummary, 'title' | 'labels' | 'type'>): TicketType {
  const { title, labels, type } = ticket;
  const text = title.replace(/^[^\p{L}\p{N}[]+/u, '').replace(/\s+/g, ' ');
  const [, bracketed, prefix] = titlePrefix.exec(text) ?? [];
  const normalizedLabels = labels.map((label) =>
    normalizeName(label.replace(emojiName, '').replace(labelPrefix, '').replace(bugSuffix, '')),
  );
  const hasLabel = (names: string[]) => names.some((name) => normalizedLabels.includes(name));
  const statedType =
    type ??
    typeOfWord(normalizeName(bracketed ?? prefix ?? '')) ??
    labelNames.find(([, names]) => hasLabel(names))?.[0];
  if (statedType) return statedType;
  const guess = typeFromFirstWord(text) ?? 'code';
  return isDocumentType(guess) && hasLabel(changeLabels) ? 'code' : guess;
}

function typeFromFirstWord(title: string): TicketType | undefined {
  const first = /^[a-z]+(?=\s)/i.exec(title)?.[0].toLowerCase() ?? '';
  const isInstruction = leadingWords.includes(first) && !describesFault.test(title);
  return isInstruction && !addsNoBehavior.test(title) ? typeOfWord(first) : undefined;
}

function typeOfWord(word: string): TicketType | undefined {
  return (Object.keys(prefixWords) as TicketType[]).find((type) => prefixWords[type].includes(word));
}
