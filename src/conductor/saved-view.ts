import type { PassView } from '../model/conductor-views.ts';
import type { Layout } from '../model/layout.ts';
import { readIfExists, writeAtomically } from '../support/files.ts';
import { objectIn } from '../support/json.ts';
import { redact } from '../support/secrets.ts';

/** It is only a cache, so one of another version counts as none. */
const version = 1;

/** So that every window shows what any process last saw. */
export function saveView(layout: Layout, view: PassView): Promise<void> {
  return writeAtomically(layout.lastPass, redact(JSON.stringify({ v: version, view })), { durable: false });
}

export async function loadView(layout: Layout): Promise<PassView | undefined> {
  const saved = objectIn(await readIfExists(layout.lastPass).catch(() => undefined));
  return saved?.v === version ? (saved.view as PassView) : undefined;
}
