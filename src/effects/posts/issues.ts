// What the triager, the enricher and the planner leave on an issue.
import path from 'node:path';
import { failed } from '../../model/failure.ts';
import type { Posted } from '../../model/state.ts';
import { enrichmentMarker, type Card } from '../../model/ticket.ts';
import { openIssuesFile } from '../../playbooks/dispatches.ts';
import { enricher, planner, triager } from '../../playbooks/roles/conductor.ts';
import { blocks, bullets, code, inert, inline, prose } from '../../support/markdown.ts';
import { oneLine } from '../../support/text.ts';
import { tagOf } from '../../support/ticket-wording.ts';
import { commentOn } from '../ticket/subjects.ts';
import { poster } from './poster.ts';

const maxListed = 20;

const listed = (heading: string, lines: readonly string[]) =>
  lines.length > 0 && blocks(`**${heading}**`, bullets(lines.slice(0, maxListed)));

const asLines = (texts: readonly string[]) => texts.map((text) => inline(text, 500));

export const postTriage = poster(triager, async ({ services, artifacts }, subject, answer) => {
  const { type, complexity, summary } = answer;
  const shown = (await artifacts.read(openIssuesFile))?.match(/^\w[\w-]*(?=:)/gm) ?? ([] as string[]);
  const duplicates = answer.duplicates
    .map(({ id, why }) => ({ id: String(id).replace('#', ''), why }))
    .filter(({ id }) => shown.includes(id));
  const text = blocks(
    `**tflo:** triaged as ${type}, ${complexity}.`,
    prose(summary),
    listed(
      'Likely duplicates',
      duplicates.map(({ id, why }) => `Issue ${tagOf(id)}: ${inline(why, 300)}`),
    ),
  );
  return (await commentOn(services, subject, 'triage', text)) ?? { type, size: complexity };
});

export const postEnrichment = poster(enricher, async ({ services, state }, subject, answer) => {
  const files = await services.repository.listFiles(state.work.baseCommit);
  if (failed(files)) return files;
  const places = answer.code
    .filter(({ file }) => files.has(path.posix.join(services.repository.prefix, file)))
    .map(({ file, line, why }) => `${code(line ? `${file}:${line}` : file)}: ${inline(why, 300)}`);
  const text = blocks(
    '**tflo:** notes for whoever takes this issue. Where they differ from it, the issue is right.',
    prose(answer.summary),
    listed('Suggested criteria', asLines(answer.criteria)),
    listed('The code concerned', places),
    listed('Assumed', asLines(answer.assumptions)),
    listed('Open questions', asLines(answer.questions)),
  );
  return (await commentOn(services, subject, enrichmentMarker, text)) ?? {};
});

export const postPlan = poster(planner, async ({ services, state }, subject, { summary, parts }) => {
  const tracker = await services.tracker(subject.source);
  if (failed(tracker)) return tracker;
  const made: (Pick<Card, 'id' | 'key'> & NonNullable<Posted['parts']>[number])[] = [];
  const lines: string[] = [];
  for (const [index, { title, description, criteria, dependsOn, complexity }] of parts.entries()) {
    const blockedBy = made.filter((_earlier, at) => dependsOn.includes(at + 1));
    const card = await tracker.addPart(subject.key, {
      marker: `part-${state.work.marker}-${index + 1}`,
      title: inert(oneLine(title)),
      description: prose(description, 8000),
      criteria: asLines(criteria.slice(0, maxListed)),
      blockedBy,
    });
    if (failed(card)) return card;
    made.push({ id: card.id, key: card.key, size: complexity });
    const after = blockedBy.map(({ id }) => tagOf(id)).join(', ');
    lines.push(`Issue ${tagOf(card.id)}: ${inline(title, 200)}${after && ` (after ${after})`}`);
  }
  const heading = made.length > 0 ? 'split into parts.' : 'this needs no splitting.';
  const text = blocks(`**tflo:** ${heading}`, prose(summary), bullets(lines));
  return (await commentOn(services, subject, `plan-${state.work.marker}`, text)) ?? { parts: made };
});
