// The registry of secret values that this process knows, and their removal from text and from environments.
import { channels, webhookVariable } from '../model/channels.ts';
import type { Environment } from '../model/ports/processes.ts';
import { findByFingerprint, type Fingerprint } from './credentials/fingerprints.ts';
import { secretsInValue } from './credentials/values.ts';

const webhookVariables = channels.map(webhookVariable);

/** The formats of the providers' tokens, for the secret scan. */
export const providerFormats: [description: string, pattern: RegExp][] = [];

/** integrations/providers.ts calls this when it is loaded. */
export function registerSecretFormats(formats: typeof providerFormats): void {
  providerFormats.push(...formats);
}

/** Variables that lead to a helper that hands out git credentials, or that point git at another repository. */
const gitVariables =
  /^(GIT_ASKPASS|SSH_ASKPASS|VSCODE_GIT_.*|GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX))$/;

/** Hiding anything shorter would mangle ordinary text, and no real token is so short. */
const minSecretLength = 8;

export const redactedMark = '[redacted]';

interface KnownSecret {
  /** A description that is safe to show, such as "the value of DB_PASSWORD". */
  kind: string;
  /** The value, and how it looks in JSON, in XML, in a URL and in base64. */
  forms: string[];
}

export interface Match {
  kind: string;
  index: number;
  value: string;
}

// The registry is global to the process, so that no code that writes text can forget to pass a secret along.
const knownSecrets = new Map<string, KnownSecret>();
/** tflo's own tokens. They are also withheld from agents and checks, which need the other secrets. */
const ownTokens = new Set<string>();
/** Values that look secret, but are already committed to the repository. */
const published = new Set<string>();
/** Hashes of the secrets that an earlier tflo command knew. */
const fingerprints = new Map<string, Fingerprint & { kind: string }>();
const seenVariables = new Set<string>();

/** Registers a token that tflo itself uses. */
export function registerSecret(secret: string | undefined): void {
  const value = secret?.trim() ?? '';
  if (value.length < minSecretLength) return;
  ownTokens.add(value);
  registerOtherSecret(value, 'a token that tflo holds');
}

/** Registers a secret that belongs to the project or to another program. */
export function registerOtherSecret(value: string, kind: string): void {
  if (knownSecrets.has(value)) return;
  const inJson = (text: string) => JSON.stringify(text).slice(1, -1);
  const bytes = Buffer.from(value);
  const encoded = [encodeURIComponent(bytes.toString()), bytes.toString('base64').replace(/=+$/, '')];
  const inXml = value.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  knownSecrets.set(value, {
    kind,
    forms: [...new Set([value, inJson(value), inJson(inJson(value)), inXml, ...encoded])],
  });
}

export function registerFingerprint(fingerprint: Fingerprint, kind: string): void {
  fingerprints.set(fingerprint.digest, { ...fingerprint, kind });
}

export function setPublished(value: string, isInRepository: boolean): void {
  if (isInRepository) published.add(value);
  else published.delete(value);
}

export function isPublished(value: string): boolean {
  return published.has(value) && !isOwnToken(value);
}

/** Whether tflo knows a secret that an agent could have read. */
export function hasProjectSecrets(): boolean {
  const isReadable = (value: string) => !isOwnToken(value) && !published.has(value);
  return fingerprints.size > 0 || [...knownSecrets.keys()].some(isReadable);
}

export function isOwnToken(value: string): boolean {
  return ownTokens.has(value);
}

/** Registers the secrets in an environment. `tokenVariables` is the list in integrations/providers.ts. */
export function registerSecretsOf(env: Environment, tokenVariables: readonly string[]): void {
  for (const name of [...webhookVariables, ...tokenVariables]) registerSecret(env[name]);
  // The long word in a webhook's path is its token, and the rest of the URL can be guessed.
  for (const name of webhookVariables)
    registerSecret(/\/([\w-]{20,})(?:\/slack)?\/?(?:\?|\s*$)/.exec(env[name] ?? '')?.[1]);
  for (const [name, value = ''] of Object.entries(env)) {
    if (seenVariables.has(`${name}=${value}`)) continue;
    seenVariables.add(`${name}=${value}`);
    for (const secret of secretsInValue(name, value)) registerOtherSecret(secret, `the value of ${name}`);
  }
}

/**
 * Finds the known secrets in a text. `isStrict` is for scanning commits and outgoing text: it also finds
 * published values, and a password that is an ordinary word wherever that word is in quotes.
 */
export function findKnownSecrets(text: string, { isStrict = false } = {}): Match[] {
  for (const fingerprint of fingerprints.values()) {
    const value = findByFingerprint(text, fingerprint);
    if (value === undefined) continue;
    registerOtherSecret(value, fingerprint.kind);
    fingerprints.delete(fingerprint.digest);
  }
  const matches: Match[] = [];
  for (const [secret, { kind, forms }] of knownSecrets) {
    for (const value of isPublished(secret) ? forms.slice(0, isStrict ? 1 : 0) : forms) {
      for (let index = text.indexOf(value); index >= 0; index = text.indexOf(value, index + value.length)) {
        const match = { kind, index, value };
        if (isOwnToken(secret) || !isCoincidence(text, match, isStrict)) matches.push(match);
      }
    }
  }
  return matches.sort((a, b) => a.index - b.index);
}

/** A short value can be part of a longer word or number, and a plain word can be part of any sentence. */
function isCoincidence(text: string, { index, value }: Match, isStrict: boolean): boolean {
  const isWord = /^[A-Za-z][a-z]{0,11}$/.test(value);
  if (!isWord && value.length >= minSecretLength && !/^\d+$/.test(value)) return false;
  const before = text.slice(Math.max(index - 40, 0), index);
  const after = text.charAt(index + value.length);
  if (/[A-Za-z\d]/.test(after) || /(?<!\\|\[[\d;]+)[A-Za-z\d]$/.test(before)) return true;
  if (!isWord || (before.endsWith(':') && after === '@') || (isStrict && /["'`]$/.test(before))) return false;
  return !/(?:pass|pwd|secret|token)\w*\W{1,8}(?:is\W{1,4})?$/i.test(before);
}

/** Hides the known secrets. Text that leaves the machine needs `withoutCredentials`, which finds more. */
export function redact(text: string): string {
  let result = '';
  let end = 0;
  for (const { index, value } of findKnownSecrets(text)) {
    if (index >= end) result += text.slice(end, index) + redactedMark;
    end = Math.max(end, index + value.length);
  }
  return result + text.slice(end);
}

/** The environment for anything that runs a repository's code: an agent, a check, a hook. */
export function withoutSecrets(env: Environment, tokenVariables: readonly string[]): Record<string, string> {
  registerSecretsOf(env, tokenVariables);
  const withheld = [...webhookVariables, ...tokenVariables];
  const kept: Record<string, string> = {};
  for (const [name, value] of Object.entries(env)) {
    const upper = name.toUpperCase();
    if (value === undefined || withheld.includes(upper) || gitVariables.test(upper)) continue;
    if (![...ownTokens].some((secret) => value.includes(secret))) kept[name] = value;
  }
  return kept;
}
