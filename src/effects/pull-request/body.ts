// Writes a pull request's description from the proof and from what the agents said about the change.
import {
  exceptionsNotice,
  proofDetails,
  proofSummary,
  proofWarnings,
  type Links,
} from '../../gate/proof-table.ts';
import { boardOfSource, findTracker } from '../../integrations/providers.ts';
import type { ChangedFile } from '../../model/ports/repository.ts';
import { blockingFindings, type Proof } from '../../model/proof.ts';
import type { State, RunSpec } from '../../model/state.ts';
import type { TicketType } from '../../model/ticket.ts';
import type { ChangeDescription } from '../../playbooks/roles/role.ts';
import { blocks, bullets, code, inert, inline, prose } from '../../support/markdown.ts';
import { oneLine } from '../../support/text.ts';
import { fillTemplate, labelled, type Section } from './template.ts';

interface BodyInput {
  state: State;
  title: string;
  /** What the clarifier says will be true once the ticket is done. */
  objective?: string;
  /** The table of pictures before and after. */
  screenshots?: string;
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

/** Leads with what a reviewer must know, and folds the rest away. */
export function pullRequestBody(input: BodyInput): string {
  const { state, changeDescription: said, proof, assumptions, links, template, newBase } = input;
  const { work } = state;
  const isByHand = Boolean(state.byHand ?? work.adopted ?? work.rework?.hasOthersCommits);
  const risk = said?.risk?.trim() ?? '';
  const byHand = (proof?.criteria ?? []).flatMap(({ text, evidence }) =>
    evidence?.kind === 'byHand' ? (evidence.text ?? text) : [],
  );
  const sections: Section[] = [
    { topic: 'summary', body: summary(input) },
    { topic: 'motivation', body: prose(input.objective ?? ''), isOptional: true },
    { topic: 'files', body: fileList(input.files), isOptional: true },
    {
      topic: 'risk',
      label: 'Risk',
      body: /^(none|no risks?|n\/a)?\.?$/i.test(risk) ? '' : prose(withoutLabel('Risk', risk)),
    },
    { topic: 'notes', label: 'Left open', body: bullets(listItems(said?.remaining)), keepsLabel: true },
    { topic: 'notes', label: 'Assumptions', body: bullets(listItems(assumptions)), keepsLabel: true },
    { body: proof ? proofWarnings(proof, links) : '' },
    {
      topic: 'byHand',
      label: 'To check by hand',
      body: bullets(listItems([...byHand, ...(said?.howToCheck ?? [])])),
    },
    { topic: 'screenshots', body: input.screenshots ?? '' },
    {
      topic: 'proof',
      body: blocks(
        proof && proofSummary(proof, links),
        describeResolution(state),
        newBase && inline(newBase, 1000),
        isByHand && 'A person wrote some or all of this change by hand.',
      ),
    },
    { topic: 'tickets', body: references(input) },
  ];
  const { text, unplaced } = fillTemplate(sections, template);
  const files = unplaced.some(({ topic }) => topic === 'files') && blocks('**Files**', fileList(input.files));
  return blocks(
    state.isUnproven && unprovenWarning(proof),
    proof && exceptionsNotice(proof),
    text,
    folded(blocks(proof && proofDetails(proof, links), files)),
  );
}

export const folded = (text: string) =>
  blocks('<details><summary>What tflo ran</summary>', text, '</details>');

/** Says where the change conflicted with its base, since a reviewer should read those files with care. */
export function describeResolution({ conflict, work }: State): string | undefined {
  const files = conflict?.files.slice(0, maxItemsListed).map(({ path }) => code(path));
  return (
    files &&
    `The change conflicted with ${code(work.base)} in ${files.join(', ')}. That was resolved before this proof.`
  );
}

const repeats = (title: string, text: string) =>
  title.toLowerCase().includes(inert(oneLine(text)).replace(/\.$/, '').toLowerCase());

function summary({
  state: { work, facts },
  changeDescription: said,
  title,
  proof,
  files,
  links,
}: BodyInput): string {
  const document =
    facts.document && files.find(({ path }) => `/${path}`.endsWith(`/${facts.document ?? ''}`))?.path;
  const url = document && proof && links.fileUrl(proof.commit, document);
  const label = detailLabels[work.type];
  const details = prose(withoutLabel(label, said?.details ?? ''));
  const namesItself = label === undefined || details.slice(0, 60).toLowerCase().includes(label.toLowerCase());
  return blocks(
    said?.summary !== undefined && !repeats(title, said.summary) && prose(said.summary),
    details && (namesItself ? details : labelled(label, details)),
    document && `**The document.** ${url ? `[${code(document)}](${url})` : code(document)}`,
  );
}

function references({ state: { work }, title, links, overlaps }: BodyInput): string {
  const hasWebUrl = work.url !== undefined && /^https?:\/\/[^\s<>()]+$/.test(work.url);
  const name = work.card ? `Ticket ${work.id}` : 'Request';
  const ticket = repeats(title, work.title) ? work.card && name : `${name}: ${inline(work.title)}`;
  return blocks(
    ticket && (hasWebUrl ? `[${ticket}](${work.url ?? ''})` : ticket),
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
function withoutLabel(label: string | undefined, text: string): string {
  return label ? text.replace(new RegExp(`^[\\s#*_]*${label}[*_]*\\s*[-–—:.\\n][*_]*\\s+`, 'i'), '') : text;
}
