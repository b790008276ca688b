// Creates a sub-issue and links it. Each step reads the current state first, so a retry finishes the work.
import { isDeepStrictEqual } from 'node:util';
import { failed, failure, type Result } from '../../../model/failure.ts';
import type { SubTicket, TicketSummary } from '../../../model/ticket.ts';
import { blocks } from '../../../support/markdown.ts';
import { clip, oneLine } from '../../../support/text.ts';
import { escapeInline } from '../../ticket-text/escaping.ts';
import { descriptionLines } from '../../ticket-text/quotes.ts';
import type { Send } from '../api/client.ts';
import { findByCommentKey, sanitize, withCommentKey } from '../api/comments.ts';
import type { Repository } from '../api/repository.ts';
import { applyWrites } from '../api/writes.ts';
import { textRules } from '../text-rules.ts';
import { readRelated, type Relation } from './blockers.ts';
import { readBody } from './body.ts';
import { issueShape, listIssues, readIssue, type Issue } from './issues.ts';

const { maxCommentLength: maxBodyLength, maxTitleLength } = textRules;
/** Room for the comment key, and for the blank lines between the sections of a body. */
const spareLength = 500;

export async function addPart(
  repository: Repository,
  parent: Issue,
  subTicket: SubTicket,
): Promise<Result<Pick<TicketSummary, 'id' | 'key' | 'url'>>> {
  const child = await findOrCreate(repository, parent, subTicket);
  if (failed(child)) return child;
  for (const { key } of parent.issue_dependencies_summary ? subTicket.blockedBy : []) {
    const blocker = await readIssue(repository, key);
    if (failed(blocker) && blocker.kind === 'missing') continue;
    if (failed(blocker)) return blocker;
    const problem = await addRelation(repository, child, 'dependencies/blocked_by', blocker);
    if (problem) return problem;
  }
  const problem = parent.sub_issues_summary && (await addRelation(repository, parent, 'sub_issues', child));
  return problem ?? { id: String(child.number), key: String(child.number), url: child.html_url };
}

async function findOrCreate(
  repository: Repository,
  parent: Issue,
  subTicket: SubTicket,
): Promise<Result<Issue>> {
  const goal = `add a part to #${parent.number}`;
  const fields = {
    title: clip(sanitize(oneLine(subTicket.title, Infinity)), maxTitleLength),
    body: composeBody(parent, subTicket),
  };
  let child: Issue | undefined;
  // GitHub's lists can lag behind a creation, so the issue is taken from the reply if there is one.
  const create: Send = async ({ rest }) => {
    const reply = await rest.issues.create({ ...repository.ownerAndRepo, ...fields });
    child = issueShape.safeParse(reply.data).data;
    return reply;
  };
  const problem = await applyWrites(repository, subTicket.marker, goal, async () => {
    const listed = await listIssues(repository, { state: 'all', since: parent.created_at });
    const found = failed(listed)
      ? listed
      : await findByCommentKey(repository, listed.issues, subTicket.marker);
    if (failed(found)) return found;
    child = found;
    return found ? [] : [create];
  });
  const cause = `tflo could not ${goal}: GitHub did not say what it made.`;
  return problem ?? child ?? failure('network', cause, 'Try again.');
}

/** A relation that the server does not support is written as text, which blockers.ts reads. */
function composeBody(parent: Issue, { marker, description, criteria, blockedBy }: SubTicket): string {
  const blockers = parent.issue_dependencies_summary ? [] : blockedBy.map(({ id }) => `#${id}`);
  const ending = blocks(
    sanitize(criteria.map((text) => `- [ ] ${escapeInline(oneLine(text, 1000))}`).join('\n')),
    blockers.length > 0 && `Blocked by ${blockers.join(', ')}`,
    !parent.sub_issues_summary && `Part of #${parent.number}`,
  );
  const maxDescriptionLength = Math.max(1, maxBodyLength - spareLength - ending.length);
  const text = clip(sanitize(description).trim(), maxDescriptionLength);
  // The description is quoted if it would change the criteria: a checkbox in it would become one, and an open
  // fence or some headings would hide those below.
  const parsedCriteria = readBody(`${text}\n\n- [ ] last`).criteria;
  const needsNoQuoting =
    isDeepStrictEqual(parsedCriteria, [{ text: 'last', done: false }]) &&
    readBody(text).criteria.length === 0;
  return withCommentKey(
    blocks(needsNoQuoting ? text : clip(descriptionLines(text).join('\n'), maxDescriptionLength), ending),
    marker,
  );
}

function addRelation(
  repository: Repository,
  issue: Issue,
  relation: Relation,
  other: Issue,
): Promise<Result> {
  const route: string = `POST /repos/{owner}/{repo}/issues/{issue_number}/${relation}`;
  const field = relation === 'sub_issues' ? 'sub_issue_id' : 'issue_id';
  return applyWrites(
    repository,
    issue.number,
    `make #${issue.number} wait for #${other.number}`,
    async () => {
      const present = await readRelated(repository, issue.number, relation);
      if (failed(present)) return present;
      const fields = { ...repository.ownerAndRepo, issue_number: issue.number, [field]: other.id };
      return present?.some(({ id }) => id === other.id) ? [] : [({ request }) => request(route, fields)];
    },
  );
}
