// The part of a GitHub Actions job's log that shows why it failed.
import * as z from 'zod';
import { failed, isTransient, type Result } from '../../../model/failure.ts';
import { send } from '../../../support/http.ts';
import { splittingLines } from '../../../support/text-streams.ts';
import { clip, oneLine, plain } from '../../../support/text.ts';
import { isWebUrl } from '../api/addresses.ts';
import type { Repository } from '../api/repository.ts';

export const maxExcerptLength = 12_000;
const maxLineLength = 2000;
const maxLogBytes = 256 * 2 ** 20;
const downloadTimeoutMs = 120_000;
const gap = '[…]\n';

/** Undefined where there is none to be had: it has expired, the token may not read it, or its host is out of reach. */
export async function readJobLog(
  { client, at }: Repository,
  job: { id: number; name: string },
): Promise<Result<string | undefined>> {
  const address = await client.find(`find the log of ${oneLine(job.name)}`, z.string(), async ({ rest }) => {
    const request = { redirect: 'manual' } as const;
    const { headers } = await rest.actions.downloadJobLogsForWorkflowRun({ ...at, job_id: job.id, request });
    return { data: headers.location ?? '' };
  });
  if (failed(address)) return isTransient(address) ? address : undefined;
  if (address === undefined || !isWebUrl(address)) return undefined;
  for (let retry = 0; ; retry++) {
    // The address is as good as a password for a minute, so no error that may hold it is passed on.
    const excerpt = await download(address).catch(() => undefined);
    if (excerpt !== undefined || !(await client.backOff(retry))) return excerpt;
  }
}

/** Not through Octokit, which would send the token, and hold the whole log in memory. */
async function download(address: string): Promise<string | undefined> {
  const response = await send(address, { signal: AbortSignal.timeout(downloadTimeoutMs) });
  if (!response.ok || !response.body) {
    await response.body?.cancel();
    return response.status >= 500 ? undefined : '';
  }
  const excerpt = createExcerpt();
  const lines = splittingLines(maxLineLength * 8, excerpt.add);
  const decoder = new TextDecoder();
  let bytes = 0;
  for await (const chunk of response.body as AsyncIterable<Uint8Array>) {
    lines.write(decoder.decode(chunk, { stream: true }));
    bytes += chunk.length;
    if (bytes > maxLogBytes || excerpt.isComplete()) break;
  }
  lines.end();
  return excerpt.text();
}

/**
 * Keeps what leads up to the first error and what leads up to the last, as either may be the cause: a step
 * may be allowed to fail, and another may run, and fail, only because the job has.
 */
function createExcerpt() {
  let [recent, first, last, isComplete] = ['', '', '', false];
  const add = (raw: string) => {
    const line = clip(plain(raw.replace(/^\d{4}-\d\d-\d\dT[\d:.]+Z ?/, '')), maxLineLength);
    isComplete ||= first !== '' && /^(Post job cleanup\.|Cleaning up orphan processes)$/.test(line);
    if (isComplete || line === '##[endgroup]') return;
    recent += `${line.replace(/^##\[group\]/, '')}\n`;
    if (recent.length > maxExcerptLength * 4) recent = recent.slice(-maxExcerptLength * 2);
    if (!line.startsWith('##[error]')) return;
    if (first === '') [first, recent] = [recent, ''];
    else last = recent;
  };
  const text = () => {
    if (first === '') return endOf(recent.split(/^Post job cleanup\.$/m, 1)[0] ?? '', maxExcerptLength);
    const start = endOf(first, Math.max(maxExcerptLength / 2, maxExcerptLength - last.length));
    return start + endOf(last, maxExcerptLength - start.length);
  };
  return { add, text, isComplete: () => isComplete };
}

/** Whole lines. */
function endOf(text: string, maxLength: number): string {
  return text.length <= maxLength
    ? text
    : gap + text.slice(text.indexOf('\n', text.length - maxLength + gap.length) + 1);
}
