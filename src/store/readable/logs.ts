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

interface LogText {
  file: string;
  text: string;
}

function logTextsFor(layout: Layout, entry: Entry): LogText[] {
  const { at, to: phase, message, event, state } = entry;
  if (!isNoteworthy(entry)) return [];
  const line = `[${localTime(at)}] [${phase}] #${state.work.id} ${message.replace(/<|(?<=\])\(/g, '\\$&')}\n`;
  const additions = [{ file: layout.daily(localDay(at)), text: line }];
  const gateRun = state.gateRuns.at(-1);
  if (gateRun && (event === 'gate-passed' || event === 'gate-failed')) {
    const text = blocks(
      `## ${localDay(at)} ${localTime(at)}, ticket ${state.work.id}, attempt ${gateRun.attempt}: ${gateRun.pass ? 'PASS' : 'FAIL'}`,
      `Gate run ${gateRun.run}, on commit ${code(shortId(gateRun.commit))} of ${code(state.work.branch)}.`,
      bullets(gateRun.findings.map((finding) => inline(finding))),
    );
    additions.push({ file: layout.verifyLog, text: `${text}\n\n` });
  }
  return additions;
}

export async function appendToLogs(layout: Layout, entry: Entry): Promise<void> {
  for (const logText of logTextsFor(layout, entry)) {
    // If the file was deleted along with `memory.dir`, it must be restored before anything is appended.
    if (logText.file === layout.verifyLog) await prepareMemoryDir(layout);
    await append(logText);
  }
}

/** Appends the lines for these entries that the logs lack, because of a crash or a deleted log. */
export async function repairLogs(layout: Layout, entries: readonly Entry[]): Promise<void> {
  const contents = new Map<string, string>();
  for (const logText of entries.flatMap((entry) => logTextsFor(layout, entry))) {
    const content = contents.get(logText.file) ?? (await readIfExists(logText.file)) ?? '';
    contents.set(logText.file, content);
    if (!content.includes(logText.text)) await append(logText);
  }
}

async function append({ file, text }: LogText): Promise<void> {
  await mkdir(path.dirname(file), { recursive: true });
  await appendFile(file, text);
}
