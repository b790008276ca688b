import { copyFile, rm } from 'node:fs/promises';
import type { Entry } from '../../model/entry.ts';
import type { Layout } from '../../model/layout.ts';
import type { State } from '../../model/state.ts';
import { ifExists, megabyte, readBytes, writeAtomically } from '../../support/files.ts';
import { decodeText } from '../../support/text-file.ts';
import { compareText, digest } from '../../support/text.ts';

const maxBytes = 16 * megabyte;
const checksumLine = /^checksum: "?(\w+)"?\n/m;

export interface CurrentTicket {
  /** The ticket that the file names, if that can still be read. */
  id: string | undefined;
  /** False once anything but tflo has written it. */
  isIntact: boolean;
}

export async function readCurrentTicket(layout: Layout): Promise<CurrentTicket | undefined> {
  const bytes = await readBytes(layout.currentTicket, maxBytes);
  if (!bytes) return undefined;
  const { text } = decodeText(bytes);
  return {
    id: /^id_short:\s*["']?([\w-]+)/m.exec(text)?.[1],
    isIntact: checksumLine.exec(text)?.[1] === digest(text.replace(checksumLine, '')),
  };
}

/**
 * Writes the file for the latest of the active tickets, or removes it when there are none. If someone
 * had changed it, theirs is kept, and the copy's path is returned.
 */
export async function writeCurrentTicket(
  layout: Layout,
  active: readonly Entry[],
): Promise<string | undefined> {
  const found = await readCurrentTicket(layout);
  const copy =
    found?.isIntact === false ? layout.currentTicket.replace(/\.md$/, `.edited-${Date.now()}.md`) : undefined;
  if (copy) await copyFile(layout.currentTicket, copy);
  const [latest, ...others] = active
    .filter(({ to }) => to !== 'idle')
    .sort((a, b) => compareText(b.at, a.at));
  // An `rm -rf` of the folder can take the temporary file away. The next refresh writes it again.
  if (latest)
    await ifExists(
      writeAtomically(layout.currentTicket, await render(latest.state, others), { durable: false }),
    );
  else await rm(layout.currentTicket, { force: true });
  return copy;
}

async function render(state: State, others: readonly Entry[]): Promise<string> {
  // Every command checks the file and few write it, so YAML is loaded only here.
  const { fields, body } = (await import('./current-ticket-text.ts')).describeCurrent(state, others);
  const [head, rest] = [`---\n${fields}`, `---\n\n${body}\n`];
  return `${head}checksum: "${digest(head + rest)}"\n${rest}`;
}
