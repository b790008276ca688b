// What the reviewer leaves on a pull request, and what the security role does not.
import path from 'node:path';
import { failed } from '../../model/failure.ts';
import { passedMarker } from '../../model/ports/pulls.ts';
import { isGrave, type Review } from '../../model/proof.ts';
import { pullReviewer, security } from '../../playbooks/roles/conductor.ts';
import { blocks, bullets, code, inline, prose } from '../../support/markdown.ts';
import { oneLine } from '../../support/text.ts';
import { commentOn, pullsOf } from '../ticket/subjects.ts';
import { poster } from './poster.ts';

type Finding = Review['findings'][number];

const maxFindings = 30;
const severities = ['critical', 'high', 'medium', 'low'];

const placeOf = ({ file, line }: Finding) => [file, file && line].filter(Boolean).join(':');

function gravestFirst(findings: readonly Finding[]): Finding[] {
  const rank = ({ severity }: Finding) => severities.indexOf(severity);
  return findings.toSorted((a, b) => rank(a) - rank(b)).slice(0, maxFindings);
}

export const postReview = poster(pullReviewer, async ({ services, state }, { key, head = '' }, answer) => {
  const pulls = await pullsOf(services);
  if (failed(pulls)) return pulls;
  const findings = gravestFirst(answer.findings);
  const isRefusal = findings.some(isGrave);
  const said = ({ severity, problem }: Finding) => `**${severity}:** ${inline(problem, 2000)}`;
  const comments = findings.flatMap(({ file, line, ...finding }) =>
    file && line
      ? { file: path.posix.join(services.repository.prefix, file), line, text: said(finding) }
      : [],
  );
  const unplaced = findings
    .filter(({ file, line }) => !file || !line)
    .map((finding) => `${said(finding)}${finding.file ? ` (${code(finding.file)})` : ''}`);
  const verdict = isRefusal ? 'asks for changes' : 'found nothing that must change';
  const body = blocks(`**tflo's reviewer, a model, ${verdict}.**`, prose(answer.summary), bullets(unplaced));
  const marker = `${isRefusal ? 'refused-' : passedMarker}${state.work.marker}`;
  return (await pulls.review(Number(key), { marker, commit: head, body, comments })) ?? { isRefusal };
});

export const postSecurity = poster(security, async ({ services, state: { work } }, subject, answer) => {
  const findings = gravestFirst(answer.findings);
  const isRefusal = findings.some(isGrave);
  const lines = findings.map(
    (finding) =>
      `${[finding.severity, placeOf(finding)].filter(Boolean).join(', ')}: ${oneLine(finding.problem, 1000)}`,
  );
  const text = blocks(`Security review of ${work.title}`, oneLine(answer.summary, 1000), bullets(lines));
  const notice = '**tflo:** the security review is done. Its report is in the security channel.';
  return (
    (await services.post({
      key: work.marker,
      channel: 'security',
      text,
      url: work.url,
      isEscalation: isRefusal,
    })) ??
    (await commentOn(services, subject, 'security', notice)) ?? { isRefusal }
  );
});
