// Recognizes, by their wording, the checkboxes that are acceptance criteria and those that belong to an issue form,
// the template that a ticket's reporter fills in.
import { normalizeName } from '../../model/lists.ts';

const criteriaNames = [
  'Acceptance criteria',
  'Acceptance criterion',
  'Acceptance tests',
  'Success criteria',
  'Akzeptanzkriterien',
  'Abnahmekriterien',
  "Critères d'acceptation",
  'Criterios de aceptación',
  'Critérios de aceitação',
  'Critérios de aceite',
  'Критерии приемки',
  'Критерии приёмки',
  '验收标准',
  '受け入れ条件',
  '受け入れ基準',
].map(normalizeName);

/** Whether a heading, or the name of a checklist, introduces acceptance criteria. */
export function isCriteriaHeading(heading: string): boolean {
  if (/\b(non|not|no)\b/i.test(heading)) return false;
  const normalized = normalizeName(heading.replace(/^[\s\d.)]+/, ''));
  return /^(acs?|acceptance)$/.test(normalized) || criteriaNames.some((name) => normalized.includes(name));
}

const reporterVerbs =
  'read|searched|looked|checked|verified|confirmed|reviewed|tried|tested|updated|attached|included|provided';
const reporterOffers = String.raw`help|contribut\w+|implement\w*|work(?:ing)? on|(?:\w+ )(?:a|the) (?:PR|pull request)`;
const reporterStatements = [
  String.raw`I(?:['’]ve| have)?(?: already| also)? (?:${reporterVerbs})\b`,
  String.raw`This (?:\w+ ){1,4}(?:asked|reported|discussed|a duplicate)\b`,
  String.raw`I (?:agree|confirm|understand|acknowledge)\b`,
  String.raw`I(?:['’]m| am)(?: also)? (?:willing|interested|happy to|reporting|using|running|on the latest)\b`,
  String.raw`I(?:['’]d| would| can| could| will| want| plan| intend)(?: (?:also|like|love|be|willing|happy|interested|able|try|to|in))* (?:${reporterOffers})\b`,
].join('|');
const reporterStatement = new RegExp(String.raw`^\W*(?:yes\W+)?(?:${reporterStatements})`, 'i');

/** Whether a box says something about the reporter, such as "I'm willing to submit a PR". No change can meet it. */
export function isAboutReporter(text: string): boolean {
  return reporterStatement.test(text);
}

const question = /^(is|are|do|does|did|have|has|would|will|can|which)\b.*\?/;
const formHeading =
  /^(pre-?(requisites|flight|checks?|submission)|before (you )?(submit|open|fil|post|report)|code of conduct|willingness|(affected )?(platforms?|operating systems?|os|browsers?|environment|versions?)$|type of (change|issue|request)|(issue|request) type|(severity|priority|impact)( level)?$)/;
const workHeading =
  /task|to.?do|requirement|expect|criteri|done|scope|goal|deliverable|solution|propos|descri|summary|should|steps|plan|implement|work\b|changes|outcome/;

/** Whether a heading's boxes are choices for the reporter. In an issue form they are, unless it asks for work. */
export function isChoicesHeading(heading: string, isFormField: boolean): boolean {
  const words = heading.toLowerCase().replace(/^\P{L}+|[\s:*_]+$/gu, '');
  return question.test(words) || formHeading.test(words) || (isFormField && !workHeading.test(words));
}

const listHeading =
  /check.?list|\b(?:checks|tests?|testing|qa|verification|action items|follow.?ups?|(?:back|front).?end)\b/i;
const formWording =
  /^\W*(?:I\b(?! can\b)|(?:the|this|my) (?:issue|bug|problem|report|request)\b)|\b(?:(?:existing|open|closed|similar|other) issues|not a duplicate|for duplicates|code of conduct|contributing guide|latest (?:version|release))/i;

/** Both forms and people use headings such as "Checklist". A form's list is about the reporter or the report. */
export function isListOfWork(heading: string, boxes: readonly string[]): boolean {
  return listHeading.test(heading) && !boxes.some((text) => isAboutReporter(text) || formWording.test(text));
}
