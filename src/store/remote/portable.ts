// What is written to the remote holds no credential, and no path that is only true of this machine.
import { pathToFileURL } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import type { Entry } from '../../model/entry.ts';
import type { Project } from '../../model/project.ts';
import { withoutCredentials } from '../../support/credentials/scan.ts';
import { tfloHome } from '../../support/home.ts';
import { withoutHookOutput } from '../../support/hook-output.ts';
import { parseJson } from '../../support/json.ts';
import { withShownPaths } from '../../support/shown-paths.ts';

type Rewrite = (text: string) => string;

const someWorktree = '(worktree)';

/** Each machine has its own of these. Nothing shorter is rewritten, as it could be part of someone's text. */
function placesOf({ layout, root }: Project): [here: string, anywhere: string][] {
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

/** In JSON it is the values that are rewritten, so that no escape hides a match and none is broken. */
function rewriteFile(name: string, text: string, rewrite: Rewrite): string {
  if (name.endsWith('.jsonl'))
    return text.replace(/[^\n]+/g, (line) => rewriteFile('line.json', line, rewrite));
  const value = name.endsWith('.json') ? parseJson(text, z.unknown()) : undefined;
  if (value === undefined) return rewrite(text);
  const rewritten = mapStrings(value, rewrite);
  if (isDeepStrictEqual(rewritten, value)) return text;
  return text.includes('\n') ? `${JSON.stringify(rewritten, null, 2)}\n` : JSON.stringify(rewritten);
}

/** Files by name. The journal's lines go by names that end in `.json`. */
export function madePortable(project: Project, files: readonly [string, string][]): string[] {
  const home = tfloHome(project.host.env).replace(/[^\w]/g, '\\$&');
  const worktrees = new RegExp(
    `${home}[\\\\/]repositories[\\\\/][\\w-]+[\\\\/](tflo|ticket)-[\\w-]+-[0-9a-f]{8}`,
    'g',
  );
  const places = placesOf(project);
  // A journal repeats most of its strings on every line.
  const rewritten = new Map<string, string>();
  const rewrite: Rewrite = (text) => {
    const result =
      rewritten.get(text) ??
      places.reduce(
        (each, [here, anywhere]) => each.replaceAll(here, anywhere),
        withoutCredentials(withShownPaths(text)).replace(worktrees, someWorktree),
      );
    rewritten.set(text, result);
    return result;
  };
  return files.map(([name, text]) => rewriteFile(name, text, rewrite).replaceAll('\0', ''));
}

const madeLocal =
  (project: Project): Rewrite =>
  (text) =>
    placesOf(project).reduce((result, [here, anywhere]) => result.replaceAll(anywhere, () => here), text);

export function localFile(project: Project, name: string, text: string): string {
  return rewriteFile(name, text, madeLocal(project));
}

/** It has no worktree, until one is made for it here. */
export function localEntry(project: Project, entry: Entry): Entry {
  return mapStrings({ ...entry, state: { ...entry.state, worktree: undefined } }, madeLocal(project));
}

/** Of a security review, the journal keeps only its course: what was found is in its words. */
export function outgoingEntry(whole: Entry, isPrivate: boolean): Entry {
  const entry = mapStrings(whole, withoutHookOutput);
  const state = { ...entry.state, worktree: entry.state.worktree && someWorktree };
  if (!isPrivate) return { ...entry, state };
  const steps = Object.entries(state.steps).map(
    ([id, step]) => [id, { ...step, summary: undefined, repair: step.repair && 'It did not fit.' }] as const,
  );
  const escalation = state.escalation && {
    ...state.escalation,
    why: 'The details stayed on the machine that asked.',
    ran: undefined,
  };
  return {
    ...entry,
    message: entry.event,
    state: { ...state, steps: Object.fromEntries(steps), escalation },
  };
}
