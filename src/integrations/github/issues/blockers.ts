// Finds the issues that block an issue: its dependencies, its sub-issues, and those that its text names.
import * as z from 'zod';
import { failed, isTransient, type Result } from '../../../model/failure.ts';
import { arrayOf } from '../api/client.ts';
import { readCommentKey } from '../api/comments.ts';
import type { Repository } from '../api/repository.ts';
import { withoutCode } from './body.ts';
import { isInRepo, listIssues, repoOf, type Issue } from './issues.ts';

export type Relation = 'sub_issues' | 'dependencies/blocked_by';

const relatedPages = arrayOf(
  z.object({ id: z.number(), number: z.number(), state: z.string(), repository_url: z.string() }),
);

const stateShape = z.object({ state: z.string() });
const maxLookups = 10;

const blockerLine = /^[ \t>*_+-]{0,20}(?:blocked[ -]by|depends[ -]on)\b(.*)$/gim;
/** Matches the next reference at the start of a "Blocked by" line. The first ordinary word ends the list. */
const nextReference =
  /(?:[\s:,&*_]|and\b){0,10}(?:([\w.-]+\/[\w.-]+)?#|https?:\/\/([^\s/]+)\/([\w.-]+\/[\w.-]+)\/(?:issues|pull)\/)([1-9]\d{0,9})(?![a-z\d])/giy;
const partOfLine = /^Part of #(\d+)\s+<!-- tflo:[a-z0-9-]+ -->\s*(?![^])/m;

/** Returns undefined if the server does not support the relation. */
export function readRelated({ client, ownerAndRepo }: Repository, number: number, relation: Relation) {
  const route = `GET /repos/{owner}/{repo}/issues/{issue_number}/${relation}` as const;
  return client.listIfAny(`read what #${number} waits for`, relatedPages, route, {
    ...ownerAndRepo,
    issue_number: number,
  });
}

/** `openIssues` saves a request on a server without sub-issues, where a sub-ticket's text names its parent. */
export async function findBlockers(
  repository: Repository,
  issue: Issue,
  openIssues?: Issue[],
): Promise<Result<string[]>> {
  const { sub_issues_summary: subIssues, issue_dependencies_summary: dependencies } = issue;
  const relations: Relation[] = [
    ...(dependencies && dependencies.blocked_by > 0 ? (['dependencies/blocked_by'] as const) : []),
    ...(subIssues && subIssues.total > subIssues.completed ? (['sub_issues'] as const) : []),
  ];
  const { ids, elsewhere } = findBlockersInText(issue);
  const openElsewhere = await findOpenElsewhere(repository, elsewhere);
  if (failed(openElsewhere)) return openElsewhere;
  ids.push(...openElsewhere);
  for (const relation of relations) {
    const found = (await readRelated(repository, issue.number, relation)) ?? [];
    if (failed(found)) return found;
    for (const other of found.filter(({ state }) => state === 'open'))
      ids.push(isInRepo(repoOf(issue), other) ? String(other.number) : `${repoOf(other)}#${other.number}`);
  }
  const subTicketIds = subIssues ? [] : await findSubTicketsInText(repository, issue, openIssues);
  return failed(subTicketIds) ? subTicketIds : [...new Set([...ids, ...subTicketIds])];
}

interface Reference {
  repo: string;
  number: string;
}

/** `ids` are in the issue's own repository, and `elsewhere` are in others on the same server. */
function findBlockersInText(issue: Issue): { ids: string[]; elsewhere: Reference[] } {
  const server = new URL(issue.html_url).host;
  const references = [...withoutCode(issue.body ?? '').matchAll(blockerLine)]
    .flatMap(([, rest = '']) => [...rest.matchAll(nextReference)])
    .flatMap(([, repo, host = server, repoInAddress, number = '']) =>
      host.toLowerCase() === server ? { repo: repo ?? repoInAddress ?? repoOf(issue), number } : [],
    );
  return {
    ids: references.filter(({ repo }) => isInRepo(repo, issue)).map(({ number }) => number),
    elsewhere: references.filter(({ repo }) => !isInRepo(repo, issue)),
  };
}

/** Returns the first that is not known to be closed. Anyone can write a long list, so the requests are limited. */
async function findOpenElsewhere({ client }: Repository, references: Reference[]): Promise<Result<string[]>> {
  for (const [index, { repo: fullName, number }] of references.entries()) {
    const id = `${fullName}#${number}`;
    const [owner = '', repo = ''] = fullName.split('/');
    if (index >= maxLookups || [owner, repo].some((name) => /^\.+$/.test(name))) return [id];
    const route = 'GET /repos/{owner}/{repo}/issues/{issue_number}';
    const found = await client.getIfAny(`read ${id}`, stateShape, route, {
      owner,
      repo,
      issue_number: Number(number),
    });
    if (failed(found) && isTransient(found)) return found;
    if (failed(found) || found?.state !== 'closed') return [id];
  }
  return [];
}

const parentNumbers = new WeakMap<Issue, number>();

/** The result is cached, because reading a board asks it for every pair of issues. */
function parentNamedBy(issue: Issue): number {
  const parent = parentNumbers.get(issue) ?? Number(partOfLine.exec(issue.body ?? '')?.[1]);
  parentNumbers.set(issue, parent);
  return parent;
}

async function findSubTicketsInText(repository: Repository, parent: Issue, openIssues?: Issue[]) {
  const open = openIssues ? { issues: openIssues } : await listIssues(repository);
  if (failed(open)) return open;
  const ids: string[] = [];
  for (const issue of open.issues.filter((each) => parentNamedBy(each) === parent.number)) {
    const keyed = await readCommentKey(repository, issue);
    if (failed(keyed)) return keyed;
    if (keyed.commentKey !== undefined) ids.push(String(issue.number));
  }
  return ids;
}
