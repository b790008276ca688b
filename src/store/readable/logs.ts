// Copies journal entries into two logs for people: the daily log, and verify-log.md with the gate's results.
import { appendFile, mkdir } from 'node:fs/promises';
import path from 'node:path';
import type { Entry } from '../../model/entry.ts';
import type { Layout } from '../../model/layout.ts';
import { isNoteworthy } from '../../model/progress.ts';
import { readIfExists } from '../../support/files.ts';
import { blocks, bullets, code, inline } from '../../support/markdown.ts';
import { shortId } from '../../support/text.ts';
import { localDay, localTime } from '../../support/time.ts';
import { prepareMemoryDir } from '../layout.ts';

interface Addition {
  file: string;
  text: string;
}

function additionsFor(layout: Layout, entry: Entry): Addition[] {
  const { at, to, message, event, state } = entry;
  if (!isNoteworthy(entry)) return [];
  const line = `[${localTime(at)}] [${to}] #${state.work.id} ${message.replace(/<|(?<=\])\(/g, '\\$&')}\n`;
  const additions = [{ file: layout.daily(localDay(at)), text: line }];
  const run = state.gateRuns.at(-1);
  if (run && (event === 'gate-passed' || event === 'gate-failed')) {
    const text = blocks(
      `## ${localDay(at)} ${localTime(at)}, ticket ${state.work.id}, attempt ${run.attempt}: ${run.pass ? 'PASS' : 'FAIL'}`,
      `Gate run ${run.run}, on commit ${code(shortId(run.commit))} of ${code(state.work.branch)}.`,
      bullets(run.findings.map((finding) => inline(finding))),
    );
    additions.push({ file: layout.verifyLog, text: `${text}\n\n` });
  }
  return additions;
}

export async function appendToLogs(layout: Layout, entry: Entry): Promise<void> {
  for (const addition of additionsFor(layout, entry)) {
    // If the file was deleted along with `memory.dir`, it must be restored before anything is appended.
    if (addition.file === layout.verifyLog) await prepareMemoryDir(layout);
    await append(addition);
  }
}

/** Appends the lines for these entries that the logs lack, because of a crash or a deleted log. */
export async function repairLogs(layout: Layout, entries: readonly Entry[]): Promise<void> {
  const contents = new Map<string, string>();
  for (const addition of entries.flatMap((entry) => additionsFor(layout, entry))) {
    const content = contents.get(addition.file) ?? (await readIfExists(addition.file)) ?? '';
    contents.set(addition.file, content);
    if (!content.includes(addition.text)) await append(addition);
  }
}

async function append({ file, text }: Addition): Promise<void> {
  await mkdir(path.dirname(file), { recursive: true });
  await appendFile(file, text);
}
