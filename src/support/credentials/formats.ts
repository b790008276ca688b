// Finds credentials by their well-known formats.
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { providerFormats, type Match } from '../secrets.ts';

export interface Credential {
  /** A description that is safe to show, such as "a GitHub token". */
  kind: string;
  index: number;
  /** The secret itself, in pieces of one line. Never show it. */
  pieces: string[];
}

const passwordInUrl = 'a password in an address';
const privateKey = 'a private key';
export const googleKey = 'a Google key';

/** Formats that secretlint's preset leaves out, or finds only in files with certain names. */
const extraFormats: [string, RegExp][] = [
  ['an AWS key id', /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b(?![+/])/g],
  ['a Stripe key', /\b[sr]k_live_[A-Za-z0-9]{20,250}/g],
  [googleKey, /\b(?:AIza[\w-]{35}|GOCSPX-[\w-]{28})(?![\w+/-])/g],
  ['a Stripe webhook secret', /\bwhsec_(?=[a-zA-Z]*\d)[A-Za-z0-9]{32,64}\b/g],
  ['a Discord webhook', /(?<=discord(?:app)?\.com\/api\/webhooks\/\d{17,20}\/)[\w-]{60,90}/g],
  ['a GitLab token', /\bgl(?:pat|rt|dt)-[\w-]{20,250}/g],
  ['an Anthropic key', /\bsk-ant-[a-z]+\d\d-[\w-]{40,250}/g],
  ['an OpenAI key', /\bsk-(?:proj|svcacct|admin)-[\w-]{40,250}/g],
  ['a Hugging Face token', /\bhf_[A-Za-z]{34}\b/g],
  ['a PyPI token', /\bpypi-AgE[\w-]{50,500}/g],
  ['a DigitalOcean token', /\bdo[por]_v1_[0-9a-f]{64}\b/g],
  ['a Docker token', /\bdckr_pat_[\w-]{27}/g],
  ['an Azure storage key', /(?<=AccountKey=)(?!Eby8vdM02x)[A-Za-z0-9+/]{86}==/g],
  ['an npm token', /(?<=:_authToken=["']?)(?=[\w+/=.-]*\d)[\w+/=.-]{20,500}/g],
  [
    passwordInUrl,
    /\b(?:rediss?|amqps?|mssql|mariadb|smtps?|(?:postgresql|mysql)\+\w+):\/\/[^\s:/@]{0,100}:[^\s/@]{1,200}@[\w.-]+/g,
  ],
];

const placeholder = /example|placeholder|your[-_]|dummy|fake|redacted|change[-_]?me|x{6}|0{8}/i;
const localHost = /^([\w-]+|127\.[\d.]+|0\.0\.0\.0|host\.docker\.internal|.*\.localhost)$/;
const madeUpHost = /(^|\.)(example(\.\w+)?|test|invalid)$/;
const commonPassword =
  /^(my|test|the|some)?[-_]?(p[a@]ss(w[o0]r?d)?|secret|token|test|admin|user|postgres)[-_]?\d*!?$|^[$%<]|[{}]|\*\*/i;

export function findByFormat(text: string): Credential[] {
  const byPattern = [...extraFormats, ...providerFormats].flatMap(([kind, pattern]) =>
    Array.from(text.matchAll(pattern), ({ 0: value, index }) => ({ kind, index, value })),
  );
  return [...runSecretlint(text), ...byPattern]
    .map((match) => ({ kind: match.kind, index: match.index, pieces: secretPieces(match) }))
    .filter(({ pieces }) => pieces.length > 0);
}

/** Returns the secret parts of a match, or none if it is only a placeholder. */
function secretPieces({ kind, value }: Match): string[] {
  if (kind === privateKey) return value.replace(/\\[rn]/g, '\n').match(/[A-Za-z0-9+/]{16,}/g) ?? [];
  if (kind !== passwordInUrl) return placeholder.test(value) ? [] : [value];
  const [, password = '', host = ''] = /\/\/[^:]*:([^@]*)@([\w.-]*)/.exec(value) ?? [];
  const unescaped = password.replace(/%[0-9A-F]{2}/gi, '');
  const classes = [/[a-z]/, /[A-Z]/, /\d/].filter((range) => range.test(unescaped)).length;
  const isReal =
    password.length >= 8 && classes > 1 && !commonPassword.test(password) && !placeholder.test(password);
  // A long random password may be a real one, even beside a host that is not.
  if (madeUpHost.test(host) && !/^(?=.*[a-z])(?=.*[A-Z]).{16}/.test(password)) return [];
  return isReal && host !== '' && !localHost.test(host) ? [password] : [];
}

// secretlint's recommended rules are run directly. Its own runner is asynchronous, and keeps timings of every
// call, so it gets slower for as long as a loop or the conductor runs.

interface Report {
  range: [start: number, end: number];
  /** What the rule passed to its translator, which is usually the secret. */
  message: Record<string, unknown> | undefined;
}

/** The part of secretlint's interface for rules that these rules use on a text file. */
interface Rule {
  meta: { id: string };
  create(context: object, options: object): { file(source: object): unknown };
}

const secretlintKinds: Record<string, string> = {
  aws: 'an AWS secret key',
  privatekey: privateKey,
  basicauth: passwordInUrl,
  'database-connection-string': passwordInUrl,
  github: 'a GitHub token',
  npm: 'an npm token',
  slack: 'a Slack token or webhook',
  openai: 'an OpenAI key',
  anthropic: 'an Anthropic key',
};

// The comment filter is left out, so that a `secretlint-disable` comment cannot hide a secret.
const scanners = (rules as unknown as Rule[]).filter(({ meta }) => !meta.id.endsWith('filter-comments'));

function runSecretlint(content: string): Match[] {
  return scanners.flatMap((rule) => {
    const name = rule.meta.id.replace('@secretlint/secretlint-rule-', '');
    const reports: Report[] = [];
    const context = {
      createTranslator: () => (_messageId: string, data: Report['message']) => data,
      report: (report: Report) => reports.push(report),
    };
    rule.create(context, {}).file({ content, filePath: 'change.txt', ext: '.txt' });
    return reports.map(({ range: [start, end], message }) => {
      // Some rules give a range that begins at the variable's name, and so ends before the secret does.
      const nearbyText = content.slice(start, end + 200);
      const reported = Object.values(message ?? {}).find(
        (value): value is string =>
          typeof value === 'string' && value.length === end - start && nearbyText.includes(value),
      );
      const value = reported ?? content.slice(start, end);
      return {
        kind: secretlintKinds[name] ?? `a ${name} credential`,
        index: start + nearbyText.indexOf(value),
        value,
      };
    });
  });
}
