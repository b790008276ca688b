// Turns failed CI checks into feedback for a rework, with the part of each log that shows why it failed.
import * as z from 'zod';
import { failed, isTransient, type Result } from '../../../model/failure.ts';
import type { Feedback } from '../../../model/ports/pulls.ts';
import { send } from '../../../support/http.ts';
import { blocks } from '../../../support/markdown.ts';
import { redact } from '../../../support/secrets.ts';
import { splittingLines } from '../../../support/text-streams.ts';
import { clip, clipMiddle, oneLine, plain } from '../../../support/text.ts';
import { isWebUrl } from '../api/addresses.ts';
import type { Repository } from '../api/repository.ts';
import { isActionsJob, readChecks, type CheckRun, type FoundCheck } from './checks.ts';

const optionalText = z.string().nullish();
const outputShape = z.object({
  output: z.object({
    title: optionalText,
    summary: optionalText,
    text: optionalText,
    annotations_count: z.number(),
  }),
});
const annotationsShape = z.array(
  z.object({
    path: z.string(),
    start_line: z.number().nullish(),
    annotation_level: optionalText,
    message: optionalText,
  }),
);

/** Logs are fetched for only this many checks, because most jobs of a failing matrix fail in the same way. */
const maxLogsToFetch = 10;

export async function readCheckFeedback(repository: Repository, commit: string): Promise<Result<Feedback[]>> {
  const found = await readChecks(repository, commit);
  if (failed(found)) return found;
  // Cancelled jobs go last. They were cancelled because another job failed, and that one shows the cause.
  const isCancelled = (check: FoundCheck) => Number('run' in check && check.run.conclusion === 'cancelled');
  const failing = found.checks
    .filter(({ status }) => status === 'failed')
    .sort((a, b) => isCancelled(a) - isCancelled(b));
  const feedback: Feedback[] = [];
  for (const [index, check] of failing.entries()) {
    const [id, conclusion] =
      'run' in check
        ? [`check-${check.run.id}`, check.run.conclusion ?? 'failure']
        : [`status-${check.commitStatus.id}`, check.commitStatus.state];
    const output = 'run' in check && index >= maxLogsToFetch ? '' : await readFailureText(repository, check);
    if (failed(output)) return output;
    const text = clipMiddle(redact(plain(output)).trim(), maxExcerptLength) || `It ended as "${conclusion}".`;
    feedback.push({ id, kind: 'check', by: oneLine(check.name), text });
  }
  return feedback;
}

async function readFailureText(repository: Repository, check: FoundCheck): Promise<Result<string>> {
  if (!('run' in check)) return check.commitStatus.description ?? '';
  const { run: checkRun } = check;
  const log = isActionsJob(checkRun) ? await readJobLog(repository, checkRun) : undefined;
  if (log) return log;
  const output = await readOutput(repository, checkRun);
  return failed(output) && !isTransient(output) ? '' : output;
}

async function readOutput(
  { client, ownerAndRepo }: Repository,
  { id, name }: CheckRun,
): Promise<Result<string>> {
  const goal = `read what the check ${oneLine(name)} says`;
  const parameters = { ...ownerAndRepo, check_run_id: id };
  const checkRun = await client.request(goal, outputShape, ({ rest }) => rest.checks.get(parameters));
  if (failed(checkRun)) return checkRun;
  const { title, summary, text, annotations_count: count } = checkRun.output;
  const annotations =
    count === 0
      ? []
      : await client.request(goal, annotationsShape, ({ rest }) =>
          rest.checks.listAnnotations({ ...parameters, per_page: 100 }),
        );
  if (failed(annotations)) return annotations;
  const lines = annotations.map(
    (annotation) =>
      `${annotation.path}:${annotation.start_line ?? 1}: ${annotation.annotation_level ?? 'notice'}: ${annotation.message ?? ''}`,
  );
  return blocks(title ?? '', summary ?? '', text ?? '', lines.join('\n'));
}

const maxExcerptLength = 12_000;
const maxLineLength = 2000;
const maxLogBytes = 256 * 2 ** 20;
const downloadTimeoutMs = 120_000;
const omissionMark = '[…]\n';

/** Returns an excerpt of a job's log, or undefined if the log has expired, is forbidden or cannot be reached. */
async function readJobLog(
  { client, ownerAndRepo }: Repository,
  job: CheckRun,
): Promise<Result<string | undefined>> {
  const parameters = { ...ownerAndRepo, job_id: job.id, request: { redirect: 'manual' } } as const;
  const goal = `find the log of ${oneLine(job.name)}`;
  const address = await client.requestIfAny(goal, z.string(), async ({ rest }) => {
    const { headers } = await rest.actions.downloadJobLogsForWorkflowRun(parameters);
    return { data: headers.location ?? '' };
  });
  if (failed(address)) return isTransient(address) ? address : undefined;
  if (address === undefined || !isWebUrl(address)) return undefined;
  for (let retry = 0; ; retry++) {
    // For a minute the address works like a password, so errors, which may quote it, are dropped.
    const excerpt = await download(address).catch(() => undefined);
    if (excerpt !== undefined || !(await client.backOff(retry))) return excerpt;
  }
}

/** Octokit is not used, because it would send the token and hold the whole log in memory. */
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
 * Keeps the lines before the first error and before the last one. Either may be the cause: an early step may be
 * allowed to fail, and a late one may fail only because the job already has.
 */
function createExcerpt() {
  let [recent, upToFirstError, upToLastError, isComplete] = ['', '', '', false];
  const add = (raw: string) => {
    const line = clip(plain(raw.replace(/^\d{4}-\d\d-\d\dT[\d:.]+Z ?/, '')), maxLineLength);
    isComplete ||= upToFirstError !== '' && /^(Post job cleanup\.|Cleaning up orphan processes)$/.test(line);
    if (isComplete || line === '##[endgroup]') return;
    recent += `${line.replace(/^##\[group\]/, '')}\n`;
    if (recent.length > maxExcerptLength * 4) recent = recent.slice(-maxExcerptLength * 2);
    if (!line.startsWith('##[error]')) return;
    if (upToFirstError === '') [upToFirstError, recent] = [recent, ''];
    else upToLastError = recent;
  };
  const text = () => {
    if (upToFirstError === '')
      return lastLines(recent.split(/^Post job cleanup\.$/m, 1)[0] ?? '', maxExcerptLength);
    const start = lastLines(
      upToFirstError,
      Math.max(maxExcerptLength / 2, maxExcerptLength - upToLastError.length),
    );
    return start + lastLines(upToLastError, maxExcerptLength - start.length);
  };
  return { add, text, isComplete: () => isComplete };
}

/** Returns as many whole lines from the end as fit. */
function lastLines(text: string, maxLength: number): string {
  return text.length <= maxLength
    ? text
    : omissionMark + text.slice(text.indexOf('\n', text.length - maxLength + omissionMark.length) + 1);
}
