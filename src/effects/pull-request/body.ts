// Writes a pull request's description from the proof and from what the agents said about the change.
import { exceptionsNotice, proofTable, type Links } from '../../gate/proof-table.ts';
import { boardOfSource, findTracker } from '../../integrations/providers.ts';
import type { ChangedFile } from '../../model/ports/repository.ts';
import { blockingFindings, type Proof } from '../../model/proof.ts';
import type { State, RunSpec } from '../../model/state.ts';
import { isDocumentType, type TicketType } from '../../model/ticket.ts';
import type { ChangeDescription } from '../../playbooks/roles/role.ts';
import { blocks, bullets, code, inline, numbered, prose } from '../../support/markdown.ts';
import { fillTemplate } from './template.ts';

interface BodyInput {
  state: State;
  /** The agent's account of the change. Absent when a person wrote it. */
  changeDescription: ChangeDescription | undefined;
  files: readonly ChangedFile[];
  proof: Proof | undefined;
  assumptions: readonly string[];
  links: Links & { repo?: string };
  template?: string;
  /** What tflo found when it tried the change on commits that the base has gained. */
  newBase?: string;
  /** Names the other open pull requests that this one conflicts with. */
  overlaps?: string;
}

const maxFilesListed = 50;
const maxItemsListed = 20;

/** The label of the details for each type of ticket. The prompts ask agents to start with this subject. */
const detailLabels: Partial<Record<TicketType, string>> = {
  bug: 'Root cause',
  refactor: 'What is preserved',
  discovery: 'Findings',
  design: 'Decisions',
  doc: 'Audience',
};

const listItems = (items: readonly string[] = []) =>
  items.slice(0, maxItemsListed).map((item) => inline(item, 500));

export function pullRequestBody(input: BodyInput): string {
  const { state, changeDescription, files, proof, assumptions, links, template, newBase } = input;
  const { work } = state;
  const defaultManualCheck = isDocumentType(work.type)
    ? 'Read the document beside the code that it speaks of.'
    : `Check out ${code(work.rework?.branch ?? work.branch)} and try what the ticket describes.`;
  const risk = changeDescription?.risk ? prose(changeDescription.risk) : 'No risk was declared.';
  const sections = [
    {
      heading: 'Summary',
      body: summary(input),
      headingPattern: /summary|description|overview|purpose|motivation|\bwhy\b|^what\W*$|what does|context/i,
    },
    { heading: 'What changed', body: fileList(files), headingPattern: /change/i },
    {
      heading: 'Proof',
      body: blocks(
        proof && proofTable(proof, links),
        describeResolution(state),
        newBase && inline(newBase, 1000),
        Boolean(state.byHand ?? work.adopted ?? work.rework?.hasOthersCommits) &&
          'A person wrote some or all of this change by hand.',
      ),
      headingPattern: /^(?!how to|steps).*(test|verif|proof|evidence)/i,
    },
    {
      heading: 'Assumptions',
      body: bullets(listItems(assumptions)) || 'None were declared.',
      headingPattern: /assumption|notes/i,
    },
    {
      heading: 'How to check by hand',
      body: numbered(listItems(changeDescription?.howToCheck)) || defaultManualCheck,
      headingPattern: /how to|steps|\bQA\b|manual/i,
    },
    {
      heading: 'Risk and rollback',
      body: blocks(risk, 'To roll back, revert this pull request.'),
      headingPattern: /risk|rollback|impact/i,
    },
  ];
  const warning = state.isUnproven && unprovenWarning(proof);
  return blocks(warning, proof && exceptionsNotice(proof), fillTemplate(sections, template));
}

/** Says where the change conflicted with its base, since a reviewer should read those files with care. */
export function describeResolution({ conflict, work }: State): string | undefined {
  const files = conflict?.files.slice(0, maxItemsListed).map(({ path }) => code(path));
  return (
    files &&
    `The change conflicted with ${code(work.base)} in ${files.join(', ')}. That was resolved before this proof.`
  );
}

function summary(input: BodyInput): string {
  const { state, changeDescription, proof, files, links, overlaps } = input;
  const { work, facts } = state;
  const hasWebUrl = work.url !== undefined && /^https?:\/\/[^\s<>()]+$/.test(work.url);
  const ticket = `${work.card ? `Ticket ${work.id}` : 'Request'}: ${inline(work.title)}`;
  const document =
    facts.document && files.find(({ path }) => `/${path}`.endsWith(`/${facts.document ?? ''}`))?.path;
  const url = document && proof && links.fileUrl(proof.commit, document);
  const label = detailLabels[work.type];
  const regressionTests = work.type === 'bug' ? listItems(proof?.redToGreen.slice(0, 3)).join('; ') : '';
  return blocks(
    prose(changeDescription?.summary ?? work.title),
    changeDescription?.details && withLabel(label, prose(withoutOwnLabel(label, changeDescription.details))),
    document && `**The document.** ${url ? `[${code(document)}](${url})` : code(document)}`,
    regressionTests && `**Regression test.** ${regressionTests}`,
    Boolean(changeDescription?.remaining?.length) &&
      withLabel('Left open', bullets(listItems(changeDescription?.remaining))),
    hasWebUrl ? `[${ticket}](${work.url ?? ''})` : ticket,
    work.stackedOn && `Stacked on #${work.stackedOn.pull}, which must be merged first.`,
    overlaps,
    closingLine(work, links.repo),
  );
}

function closingLine({ id, card }: RunSpec, repo = ''): string | undefined {
  return (
    card && findTracker(card.source)?.tracker.closingLine?.({ board: boardOfSource(card.source), id }, repo)
  );
}

function withLabel(label: string | undefined, text: string): string {
  return label === undefined ? text : `**${label}.**${text.startsWith('- ') ? '\n\n' : ' '}${text}`;
}

function unprovenWarning(proof: Proof | undefined): string {
  const findings = proof ? blockingFindings(proof).map(({ rule, message }) => `${rule}: ${message}`) : [];
  const warning = '**UNPROVEN.** This change did not pass the gate. A person asked for it as a draft anyway.';
  return blocks(warning, bullets(listItems(findings))).replace(/^/gm, '> ');
}

export function fileList(files: readonly ChangedFile[]): string {
  const listed = files.slice(0, maxFilesListed).map(({ path, previousPath, change, added, removed }) => {
    const how = previousPath === undefined ? change : `renamed from ${code(previousPath)}`;
    return `${code(path)}: ${how}, +${added} −${removed}`;
  });
  if (files.length > maxFilesListed) listed.push(`and ${files.length - maxFilesListed} more`);
  return bullets(listed);
}

/** An agent that is told to begin with the root cause often begins with "Root cause:". */
function withoutOwnLabel(label: string | undefined, text: string): string {
  return label ? text.replace(new RegExp(`^\\**${label}\\**[:.]\\**\\s+`, 'i'), '') : text;
}
