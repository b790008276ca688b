// Finds a password or key that has no known format by the name it is assigned to, as in `password = "…"`.
// A false alarm blocks a good commit, so a value must look like a real one.
import type { Credential } from './formats.ts';
import { isMadeOfWords, looksRandom, isPlaceholder, secretKindOf } from './values.ts';

const nameEnd = String.raw`(?:pass(?:w(?:or)?d|phrase)?|pwd|secret|token|key)`;
const operator = String.raw`["']?\]?(?:: ?\w{3,6}(?= ?=))? {0,40}(?::=|=>|[=:]) {0,40}`;
const literal = String.raw`(["'\x60])([^\s"'\x60]{8,200})\1|([^\s"'\x60]{8,200})(?=\s|\x60|$)`;
const assignment = new RegExp(`${nameEnd}${operator}(?:${literal})`, 'gi');

/** Tokens that are no credentials, such as a cursor's or a parser's. */
const otherToken = /(?:page|next|continuation|cancellation|sync|csrf|xsrf|key|design)[-_]?token$/i;
const madeUp = /example|test|fake|mock|sample|demo|dev|local|pass|secret|1234|abcd/i;
/** An expression, a path, a URL, a pattern, a hash of a password, or the address of a blockchain contract. */
const notALiteral = /[(){}[\]<>\\]|:\/\/|^[$%#./~@-]|^\w+(?:[.:]+\w+)+[,;]?$|^0x[\da-f]{40}$/i;

/** The name or the value of a message, a code or a part of a form that is about a password. */
const aboutPassword =
  /(?:err(?:or)?|invalid|wrong|incorrect|missing|weak|label|hint|placeholder|msg|field|column|icon)[-_.]?(?:pass\w*|pwd)$/i;
const errorCode =
  /^[\w.-]*(?:invalid|incorrect|error|required|missing|expired|mismatch|too[-_]?(?:short|long|weak))[\w.-]*$/i;
const declaration = /\b(?:const|let|var|val|final)\s+(?:\w+\s+)?$/;

const uuid = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

function looksLikePassword(password: string): boolean {
  const classes = [/[a-z]/, /[A-Z]/, /\d/, /[^\w.-]/].filter((range) => range.test(password)).length;
  return /^[!-~]+$/.test(password) && /\d/.test(password) && classes >= 3;
}

export function findAssignedSecrets(text: string): Credential[] {
  return [...text.matchAll(assignment)].flatMap(({ 0: whole, 2: quoted, 3: bare = '', index }) => {
    const before = text.slice(Math.max(index - 60, 0), index);
    const namePrefix = /[\w.-]*$/.exec(before)?.[0] ?? '';
    const name = namePrefix + (/^[a-z]+/i.exec(whole)?.[0] ?? '');
    const value = quoted ?? bare.replace(/[.,;]$/, '');
    const kind = secretKindOf(name);
    if (!kind || otherToken.test(name) || notALiteral.test(value)) return [];
    if (madeUp.test(value) || isPlaceholder(value)) return [];
    if (kind === 'password' && uuid.test(value)) return [];
    const isDeclared = declaration.test(before.slice(0, before.length - namePrefix.length));
    const isVariable = /^[A-Za-z_]\w*$/.test(value) && (isDeclared || isMadeOfWords(value));
    if (quoted === undefined && isVariable) return [];
    if (errorCode.test(value) || (aboutPassword.test(name) && !looksRandom(value))) return [];
    // Without quotes, a word with a capital and a digit is usually a variable or a type.
    const isPassword =
      kind === 'password' && looksLikePassword(value) && (quoted !== undefined || /\W/.test(value));
    return isPassword || looksRandom(value) ? [{ kind: `a hard-coded ${kind}`, index, pieces: [value] }] : [];
  });
}
