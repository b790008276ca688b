// Splitting an issue. Each step looks first, so a crash between any two is made good by the next try.
import { isDeepStrictEqual } from 'node:util';
import { failed, failure, type Result } from '../../../model/failure.ts';
import type { Card, Part } from '../../../model/ticket.ts';
import { blocks } from '../../../support/markdown.ts';
import { clip, oneLine } from '../../../support/text.ts';
import { writeInline } from '../../ticket-text/escaping.ts';
import { descriptionLines } from '../../ticket-text/quotes.ts';
import { readMarker } from '../api/comments.ts';
import { harmless, splitMarker, withMarker } from '../api/marked-text.ts';
import type { Repository } from '../api/repository.ts';
import { carryOut, type Write } from '../api/writes.ts';
import { textRules } from '../text-rules.ts';
import { readRelated, type Relation } from './blockers.ts';
import { readBody } from './body.ts';
import { issueShape, listIssues, readIssue, type Issue } from './issues.ts';

const { maxCommentLength: maxBodyLength, maxTitleLength } = textRules;
/** For the marker, and the blank lines between the parts of a body. */
const spareLength = 500;

export async function addPart(
  repository: Repository,
  parent: Issue,
  part: Part,
): Promise<Result<Pick<Card, 'id' | 'key' | 'url'>>> {
  const child = await findOrCreate(repository, parent, part);
  if (failed(child)) return child;
  for (const { key } of parent.issue_dependencies_summary ? part.blockedBy : []) {
    const blocker = await readIssue(repository, key);
    if (failed(blocker) && blocker.kind === 'missing') continue;
    const problem = failed(blocker)
      ? blocker
      : await relate(repository, child, 'dependencies/blocked_by', blocker);
    if (problem) return problem;
  }
  const problem = parent.sub_issues_summary
    ? await relate(repository, parent, 'sub_issues', child)
    : undefined;
  return problem ?? { id: String(child.number), key: String(child.number), url: child.html_url };
}

async function findOrCreate(repository: Repository, parent: Issue, part: Part): Promise<Result<Issue>> {
  const goal = `add a part to #${parent.number}`;
  const fields = {
    title: clip(harmless(oneLine(part.title, Infinity)), maxTitleLength),
    body: bodyOf(parent, part),
  };
  let child: Issue | undefined;
  // GitHub's lists can lag behind a creation, so the receipt is used where there is one.
  const create: Write = async ({ rest }) => {
    const receipt = await rest.issues.create({ ...repository.at, ...fields });
    child = issueShape.safeParse(receipt.data).data;
    return receipt;
  };
  const problem = await carryOut(repository, part.marker, goal, async () => {
    const found = await findMarked(repository, parent, part.marker);
    if (failed(found)) return found;
    child = found;
    return found ? [] : [create];
  });
  return (
    problem ??
    child ??
    failure('network', `tflo could not ${goal}: GitHub did not say what it made.`, 'Try again.')
  );
}

async function findMarked(
  repository: Repository,
  parent: Issue,
  marker: string,
): Promise<Result<Issue | undefined>> {
  const listed = await listIssues(repository, { state: 'all', since: parent.created_at });
  if (failed(listed)) return listed;
  for (const issue of listed.issues.filter(({ body }) => splitMarker(body ?? '').marker === marker)) {
    const marked = await readMarker(repository, issue);
    if (failed(marked)) return marked;
    if (marked.marker === marker) return issue;
  }
  return undefined;
}

/** What the server has no relation for is said in words, which blockers.ts reads. */
function bodyOf(parent: Issue, { marker, description, criteria, blockedBy }: Part): string {
  const blockers = parent.issue_dependencies_summary ? [] : blockedBy.map(({ id }) => `#${id}`);
  const ending = blocks(
    harmless(criteria.map((text) => `- [ ] ${writeInline(oneLine(text, 1000))}`).join('\n')),
    blockers.length > 0 && `Blocked by ${blockers.join(', ')}`,
    !parent.sub_issues_summary && `Part of #${parent.number}`,
  );
  const room = Math.max(1, maxBodyLength - spareLength - ending.length);
  const text = clip(harmless(description).trim(), room);
  // A task in it would become a criterion, and an open fence or some headings would cancel those below.
  const found = readBody(`${text}\n\n- [ ] last`).criteria;
  const isPlain =
    isDeepStrictEqual(found, [{ text: 'last', done: false }]) && readBody(text).criteria.length === 0;
  return withMarker(blocks(isPlain ? text : clip(descriptionLines(text).join('\n'), room), ending), marker);
}

function relate(repository: Repository, issue: Issue, relation: Relation, other: Issue): Promise<Result> {
  const route: string = `POST /repos/{owner}/{repo}/issues/{issue_number}/${relation}`;
  const field = relation === 'sub_issues' ? 'sub_issue_id' : 'issue_id';
  return carryOut(repository, issue.number, `make #${issue.number} wait for #${other.number}`, async () => {
    const present = await readRelated(repository, issue.number, relation);
    if (failed(present)) return present;
    if (present?.some(({ id }) => id === other.id)) return [];
    return [
      (octokit) =>
        octokit.request(route, { ...repository.at, issue_number: issue.number, [field]: other.id }),
    ];
  });
}
