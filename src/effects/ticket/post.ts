// Posts the result of a comment job: a triage, notes, a split into parts, a review or a security review.
import path from 'node:path';
import { failed, type Result } from '../../model/failure.ts';
import { passedReviewKeyPrefix } from '../../model/ports/pulls.ts';
import { isSerious, type Review } from '../../model/proof.ts';
import type { Posted, Subject } from '../../model/state.ts';
import { enrichmentMarker, type TicketSummary } from '../../model/ticket.ts';
import { openIssuesFile, type CommentJobName } from '../../playbooks/comment-jobs.ts';
import { enricher, planner, pullReviewer, security, triager } from '../../playbooks/roles/conductor.ts';
import type { CommonAnswer, Role } from '../../playbooks/roles/role.ts';
import { blocks, bullets, code, inert, inline, prose } from '../../support/markdown.ts';
import { oneLine } from '../../support/text.ts';
import { formatId } from '../../support/ticket-wording.ts';
import { blocked, type EffectContext, type EffectHandler, type EffectOutcome } from '../context.ts';
import { readRoleAnswer } from '../stored-artifacts.ts';
import { commentOn, requirePulls } from './subjects.ts';

type Poster = (context: EffectContext, subject: Subject) => Promise<EffectOutcome>;

/** Makes a `Poster` for one role's answer. Its comments have keys, so it is safe to repeat after a crash. */
function poster<Answer extends CommonAnswer>(
  role: Role<Answer>,
  post: (context: EffectContext, subject: Subject, answer: Answer) => Promise<Result<Posted>>,
): Poster {
  return async (context, subject) => {
    const answer = await readRoleAnswer(role, context.state, context.artifacts);
    if (!answer) return blocked('artifact-lost', 'Its answer is missing from steps/.');
    const posted = await post(context, subject, answer);
    return failed(posted) ? posted : { type: 'posted', posted };
  };
}

const maxListed = 20;

const headedList = (heading: string, lines: readonly string[]) =>
  lines.length > 0 && blocks(`**${heading}**`, bullets(lines.slice(0, maxListed)));

const asLines = (texts: readonly string[]) => texts.map((text) => inline(text, 500));

const postTriage = poster(triager, async ({ services, artifacts }, subject, answer) => {
  const { type, complexity, summary } = answer;
  const openIssueIds = (await artifacts.read(openIssuesFile))?.match(/^\w[\w-]*(?=:)/gm) ?? ([] as string[]);
  const duplicates = answer.duplicates
    .map(({ id, why }) => ({ id: String(id).replace('#', ''), why }))
    .filter(({ id }) => openIssueIds.includes(id));
  const lines = duplicates.map(({ id, why }) => `Issue ${formatId(id)}: ${inline(why, 300)}`);
  const heading = `**tflo:** triaged as ${type}, ${complexity}.`;
  const text = blocks(heading, prose(summary), headedList('Likely duplicates', lines));
  return (await commentOn(services, subject, 'triage', text)) ?? { type, size: complexity };
});

const postEnrichment = poster(enricher, async ({ services, state }, subject, answer) => {
  const files = await services.repository.listFiles(state.work.baseCommit);
  if (failed(files)) return files;
  const codeLocations = answer.code
    .filter(({ file }) => files.has(path.posix.join(services.repository.prefix, file)))
    .map(({ file, line, why }) => `${code(line ? `${file}:${line}` : file)}: ${inline(why, 300)}`);
  const text = blocks(
    '**tflo:** notes for whoever takes this issue. Where they differ from it, the issue is right.',
    prose(answer.summary),
    headedList('Suggested criteria', asLines(answer.criteria)),
    headedList('The code concerned', codeLocations),
    headedList('Assumed', asLines(answer.assumptions)),
    headedList('Open questions', asLines(answer.questions)),
  );
  return (await commentOn(services, subject, enrichmentMarker, text)) ?? {};
});

const postSplit = poster(planner, async ({ services, state }, subject, { summary, parts }) => {
  const tracker = await services.tracker(subject.source);
  if (failed(tracker)) return tracker;
  const created: (Pick<TicketSummary, 'id' | 'key'> & NonNullable<Posted['parts']>[number])[] = [];
  const lines: string[] = [];
  for (const [index, { title, description, criteria, dependsOn, complexity }] of parts.entries()) {
    const blockedBy = created.filter((_earlier, at) => dependsOn.includes(at + 1));
    const part = await tracker.addPart(subject.key, {
      marker: `part-${state.work.marker}-${index + 1}`,
      title: inert(oneLine(title)),
      description: prose(description, 8000),
      criteria: asLines(criteria.slice(0, maxListed)),
      blockedBy,
    });
    if (failed(part)) return part;
    created.push({ id: part.id, key: part.key, size: complexity });
    const after = blockedBy.map(({ id }) => formatId(id)).join(', ');
    lines.push(`Issue ${formatId(part.id)}: ${inline(title, 200)}${after && ` (after ${after})`}`);
  }
  const heading = created.length > 0 ? 'split into parts.' : 'this needs no splitting.';
  const text = blocks(`**tflo:** ${heading}`, prose(summary), bullets(lines));
  return (await commentOn(services, subject, `plan-${state.work.marker}`, text)) ?? { parts: created };
});

type Finding = Review['findings'][number];

const maxFindings = 30;
const severities = ['critical', 'high', 'medium', 'low'];

const locationOf = ({ file, line }: Finding) => [file, file && line].filter(Boolean).join(':');

function mostSevereFirst(findings: readonly Finding[]): Finding[] {
  const rank = ({ severity }: Finding) => severities.indexOf(severity);
  return findings.toSorted((a, b) => rank(a) - rank(b)).slice(0, maxFindings);
}

const postReview = poster(pullReviewer, async ({ services, state }, { key, head = '' }, answer) => {
  const pulls = await requirePulls(services);
  if (failed(pulls)) return pulls;
  const findings = mostSevereFirst(answer.findings);
  const isRefusal = findings.some(isSerious);
  const findingText = ({ severity, problem }: Finding) => `**${severity}:** ${inline(problem, 2000)}`;
  const comments = findings.flatMap(({ file, line, ...finding }) =>
    file && line
      ? { file: path.posix.join(services.repository.prefix, file), line, text: findingText(finding) }
      : [],
  );
  const withoutLine = findings
    .filter(({ file, line }) => !file || !line)
    .map((finding) => `${findingText(finding)}${finding.file ? ` (${code(finding.file)})` : ''}`);
  const verdict = isRefusal ? 'asks for changes' : 'found nothing that must change';
  const heading = `**tflo's reviewer, a model, ${verdict}.**`;
  const body = blocks(heading, prose(answer.summary), bullets(withoutLine));
  const marker = `${isRefusal ? 'refused-' : passedReviewKeyPrefix}${state.work.marker}`;
  return (await pulls.review(Number(key), { marker, commit: head, body, comments })) ?? { isRefusal };
});

/** The findings go only to the private security channel, because the pull request may be public. */
const postSecurity = poster(security, async ({ services, state: { work } }, subject, answer) => {
  const findings = mostSevereFirst(answer.findings);
  const isRefusal = findings.some(isSerious);
  const lines = findings.map(
    (finding) =>
      `${[finding.severity, locationOf(finding)].filter(Boolean).join(', ')}: ${oneLine(finding.problem, 1000)}`,
  );
  const text = blocks(`Security review of ${work.title}`, oneLine(answer.summary, 1000), bullets(lines));
  const notice = '**tflo:** the security review is done. Its report is in the security channel.';
  const report = { key: work.marker, text, url: work.url, isEscalation: isRefusal };
  const problem = await services.post({ ...report, channel: 'security' });
  return problem ?? (await commentOn(services, subject, 'security', notice)) ?? { isRefusal };
});

const posters: Record<CommentJobName, Poster> = {
  triage: postTriage,
  enrich: postEnrichment,
  plan: postSplit,
  review: postReview,
  security: postSecurity,
};

/** Ends a comment job by posting its agent's answer. */
export const post: EffectHandler<'post'> = (context) => {
  const { subject, playbook } = context.state.work;
  if (!subject) throw new Error(`The comment job "${playbook.name}" has no subject.`);
  return posters[playbook.name as CommentJobName](context, subject);
};
