// What failed checks have to say.
import * as z from 'zod';
import { failed, isTransient, type Result } from '../../../model/failure.ts';
import type { Feedback } from '../../../model/ports/pulls.ts';
import { blocks } from '../../../support/markdown.ts';
import { redact } from '../../../support/secrets.ts';
import { clipMiddle, oneLine, plain } from '../../../support/text.ts';
import type { Repository } from '../api/repository.ts';
import { isActionsJob, readChecks, type CheckRun } from './checks.ts';
import { maxExcerptLength, readJobLog } from './job-log.ts';

const words = z.string().nullish();
const outputShape = z.object({
  output: z.object({ title: words, summary: words, text: words, annotations_count: z.number() }),
});
const annotationsShape = z.array(
  z.object({ path: z.string(), start_line: z.number().nullish(), annotation_level: words, message: words }),
);

/** A matrix that fails, fails alike in most of its jobs. */
const maxExplained = 10;

export async function checkFeedback(repository: Repository, commit: string): Promise<Result<Feedback[]>> {
  const found = await readChecks(repository, commit);
  if (failed(found)) return found;
  // Jobs are cancelled because another has failed, and that one has the story.
  const isCancelled = (check: (typeof found.checks)[number]) =>
    Number('run' in check && check.run.conclusion === 'cancelled');
  const red = found.checks
    .filter(({ status }) => status === 'failed')
    .sort((a, b) => isCancelled(a) - isCancelled(b));
  const feedback: Feedback[] = [];
  for (const [index, check] of red.entries()) {
    const [id, ending, said] =
      'run' in check
        ? [
            `check-${check.run.id}`,
            check.run.conclusion,
            index < maxExplained ? await explain(repository, check.run) : '',
          ]
        : [`status-${check.commitStatus.id}`, check.commitStatus.state, check.commitStatus.description];
    if (failed(said)) return said;
    const text = clipMiddle(redact(plain(said ?? '')).trim(), maxExcerptLength);
    feedback.push({
      id,
      kind: 'check',
      by: oneLine(check.name),
      text: text || `It ended as "${ending ?? 'failure'}".`,
    });
  }
  return feedback;
}

async function explain(repository: Repository, run: CheckRun): Promise<Result<string>> {
  const log = isActionsJob(run) ? await readJobLog(repository, run) : undefined;
  if (log) return log;
  const said = await readOutput(repository, run);
  return failed(said) && !isTransient(said) ? '' : said;
}

async function readOutput({ client, at }: Repository, { id, name }: CheckRun): Promise<Result<string>> {
  const goal = `read what the check ${oneLine(name)} says`;
  const it = { ...at, check_run_id: id };
  const run = await client.ask(goal, outputShape, ({ rest }) => rest.checks.get(it));
  if (failed(run)) return run;
  const { title, summary, text, annotations_count: count } = run.output;
  const notes =
    count === 0
      ? []
      : await client.ask(goal, annotationsShape, ({ rest }) =>
          rest.checks.listAnnotations({ ...it, per_page: 100 }),
        );
  if (failed(notes)) return notes;
  const lines = notes.map(
    (note) =>
      `${note.path}:${note.start_line ?? 1}: ${note.annotation_level ?? 'notice'}: ${note.message ?? ''}`,
  );
  return blocks(title ?? '', summary ?? '', text ?? '', lines.join('\n'));
}
