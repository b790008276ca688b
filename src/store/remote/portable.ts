// Rewrites files on their way to the remote and back. What is sent holds no credentials, and no paths that
// are valid only on this machine.
import { pathToFileURL } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import type { Entry } from '../../model/entry.ts';
import type { Project } from '../../model/project.ts';
import { withoutCredentials } from '../../support/credentials/scan.ts';
import { withoutHookOutput } from '../../support/hook-output.ts';
import { tryParseJson } from '../../support/json.ts';
import { tfloHome } from '../../support/paths.ts';
import { withUserFacingPaths } from '../../support/shown-paths.ts';

export type NamedText = [name: string, text: string];
type Rewrite = (text: string) => string;

const worktreePlaceholder = '(worktree)';

/**
 * Pairs each local path with its placeholder. Shorter forms of a path are left alone, because they could be
 * part of a user's text.
 */
function pathPlaceholders({ layout, root }: Project): [localPath: string, placeholder: string][] {
  return [
    [`${pathToFileURL(root).href}/`, 'file:///(tflo-checkout)/'],
    [layout.dir, '(tflo-memory)'],
  ];
}

function mapStrings<T>(value: T, rewrite: Rewrite): T {
  const json = JSON.stringify(value, (_key, each: unknown) =>
    typeof each === 'string' ? rewrite(each) : each,
  );
  return JSON.parse(json) as T;
}

/** In JSON only the decoded values are rewritten, so that escapes neither hide a match nor get broken. */
function rewriteFile(name: string, text: string, rewrite: Rewrite): string {
  if (name.endsWith('.jsonl'))
    return text.replace(/[^\n]+/g, (line) => rewriteFile('line.json', line, rewrite));
  const value = name.endsWith('.json') ? tryParseJson(text) : undefined;
  if (value === undefined) return rewrite(text);
  const rewritten = mapStrings(value, rewrite);
  if (isDeepStrictEqual(rewritten, value)) return text;
  return text.includes('\n') ? `${JSON.stringify(rewritten, null, 2)}\n` : JSON.stringify(rewritten);
}

/** Returns each file's rewritten text. Pass each journal entry under a name that ends in `.json`. */
export function makePortable(project: Project, files: readonly NamedText[]): string[] {
  const home = tfloHome(project.host.env).replace(/[^\w]/g, '\\$&');
  const worktrees = new RegExp(
    `${home}[\\\\/]repositories[\\\\/][\\w-]+[\\\\/](tflo|ticket)-[\\w-]+-[0-9a-f]{8}`,
    'g',
  );
  const placeholders = pathPlaceholders(project);
  // A journal repeats most of its strings in every entry, so the results are cached.
  const rewritten = new Map<string, string>();
  const rewrite: Rewrite = (text) => {
    const result =
      rewritten.get(text) ??
      placeholders.reduce(
        (each, [localPath, placeholder]) => each.replaceAll(localPath, placeholder),
        withoutCredentials(withUserFacingPaths(text)).replace(worktrees, worktreePlaceholder),
      );
    rewritten.set(text, result);
    return result;
  };
  return files.map(([name, text]) => rewriteFile(name, text, rewrite).replaceAll('\0', ''));
}

function toLocalPaths(project: Project): Rewrite {
  const placeholders = pathPlaceholders(project);
  return (text) =>
    placeholders.reduce(
      (each, [localPath, placeholder]) => each.replaceAll(placeholder, () => localPath),
      text,
    );
}

export function toLocalFile(project: Project, name: string, text: string): string {
  return rewriteFile(name, text, toLocalPaths(project));
}

/** The entry has no worktree until this machine creates one. */
export function toLocalEntry(project: Project, entry: Entry): Entry {
  return mapStrings({ ...entry, state: { ...entry.state, worktree: undefined } }, toLocalPaths(project));
}

/** A security review's messages and summaries would reveal its findings, so they are left out. */
export function outgoingEntry(original: Entry, isSecurityReview: boolean): Entry {
  const entry = mapStrings(original, withoutHookOutput);
  const state = { ...entry.state, worktree: entry.state.worktree && worktreePlaceholder };
  if (!isSecurityReview) return { ...entry, state };
  const steps = Object.entries(state.steps).map(
    ([id, step]) => [id, { ...step, summary: undefined, repair: step.repair && 'It did not fit.' }] as const,
  );
  const escalation = state.escalation && {
    ...state.escalation,
    why: 'The details stayed on the machine that asked.',
    ran: undefined,
    denied: undefined,
  };
  return {
    ...entry,
    message: entry.event,
    state: { ...state, steps: Object.fromEntries(steps), escalation },
  };
}
