// Runs secretlint's recommended rules. Its own runner is not used: that one is asynchronous, and keeps
// timings of every call, so it gets slower for as long as a loop or the conductor runs.
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { Match } from '../secrets.ts';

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

const kinds: Record<string, string> = {
  aws: 'an AWS secret key',
  privatekey: 'a private key',
  basicauth: 'a password in an address',
  'database-connection-string': 'a password in an address',
  github: 'a GitHub token',
  npm: 'an npm token',
  slack: 'a Slack token or webhook',
  openai: 'an OpenAI key',
  anthropic: 'an Anthropic key',
};

// The comment filter is left out, so that a `secretlint-disable` comment cannot hide a secret.
const scanners = (rules as unknown as Rule[]).filter(({ meta }) => !meta.id.endsWith('filter-comments'));

export function lint(content: string): Match[] {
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
      const near = content.slice(start, end + 200);
      const given = Object.values(message ?? {}).find(
        (value): value is string =>
          typeof value === 'string' && value.length === end - start && near.includes(value),
      );
      const value = given ?? content.slice(start, end);
      return { kind: kinds[name] ?? `a ${name} credential`, index: start + near.indexOf(value), value };
    });
  });
}
