// Reads test results from JUnit XML reports. A `hint` names the workspace package that paths are relative to.
import { posix } from 'node:path';
import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { messageOf } from '../../model/failure.ts';
import { oneLine, plain } from '../../support/text.ts';
import { loadFailure, maxMessageLength, separator, tally, cleanText } from './cases.ts';
import type { TestCase, TestResults } from './cases.ts';
import {
  createPaths,
  isFilePlaceholder,
  locateFailure,
  locateGoParents,
  looksLikeTestFile,
  resolveDotted,
  resolveInGoPackage,
  type CommandLocation,
  type PackageHint,
  type Paths,
} from './paths.ts';

/** The cases are counted here, because the counts in a report's attributes are often wrong. */
export function readJUnit(
  reports: { path: string; xml: string }[],
  location: CommandLocation,
): TestResults | { problem: string } {
  const paths = createPaths(location);
  const tests: TestCase[] = [];
  for (const { path, xml } of reports) {
    const name = paths.relative(path);
    const rootElements = parseXml(xml);
    if ('problem' in rootElements)
      return { problem: `The report ${name} is cut off or malformed: ${oneLine(rootElements.problem)}` };
    const notJUnit = `The report ${name} is not JUnit XML: it has no <testsuites> or <testsuite> at its top.`;
    if (rootElements.length === 0 || !rootElements.every(isSuite)) return { problem: notJUnit };
    const hint = packageOf(name, paths, location);
    for (const top of rootElements) collect(top, { paths, hint, suites: [] }, tests);
  }
  locateGoParents(tests);
  return { source: 'junit', totals: tally(tests), tests, namesAll: true };
}

const isSuite = ({ tag }: XmlElement) => tag === 'testsuite' || tag === 'testsuites';

function collect(element: XmlElement, outer: CaseContext, tests: TestCase[]): void {
  const context = element.tag === 'testsuite' ? { ...outer, suites: [...outer.suites, element] } : outer;
  for (const child of element.children) {
    if (isSuite(child)) collect(child, context, tests);
    const test = child.tag === 'testcase' ? readCase(child, context) : undefined;
    // jest-junit reports a file that did not load twice.
    const isRepeat = test?.isLoadFailure && tests.at(-1)?.isLoadFailure && tests.at(-1)?.name === test.name;
    if (test && !isRepeat) tests.push(test);
  }
}

/** Finds the workspace package that contains a report, because the report's paths are relative to it. */
function packageOf(report: string, paths: Paths, location: CommandLocation): PackageHint {
  const manifests = ['package.json', 'pyproject.toml', 'setup.py', 'pytest.ini', 'Cargo.toml', 'go.mod'];
  const parts = posix.dirname(report.replaceAll('\\', '/')).split('/');
  for (let length = parts.length; length > 0; length--) {
    const folder = posix.join(location.root, ...parts.slice(0, length));
    if (parts[0] !== '.' && manifests.some((name) => paths.resolve(`${folder}/${name}`))) return { folder };
  }
  return {};
}

interface CaseContext {
  paths: Paths;
  hint: PackageHint;
  /** The suites that contain the case, outermost first. */
  suites: XmlElement[];
}

const maxTextLength = 20_000;

/** Reads one `<testcase>`. Returns undefined for a placeholder of a file in which no test ran. */
function readCase(element: XmlElement, context: CaseContext): TestCase | undefined {
  const { paths, hint } = context;
  const child = (...tags: string[]) => element.children.find(({ tag }) => tags.includes(tag));
  // pytest leaves a case with no name for the test that ended its run.
  if (element.attributes.name === undefined) return undefined;
  const skip = child('skipped');
  // node:test marks a failing to-do as both skipped and failed.
  const failure = skip?.attributes.type === 'todo' ? undefined : child('failure', 'error');
  const text = failure ? textOf(failure) : '';
  const message = cleanText(paths, text, maxMessageLength);
  const unloaded = readLoadFailure(element, text, context);
  if (unloaded) return failure && { ...unloaded, message };

  const isSkipped = skip ?? /^(?:skipped|disabled|notrun)$/.test(element.attributes.status ?? '');
  const { names, group, file } = identify(element, context);
  const test: TestCase = {
    name: cleanText(paths, names.filter(Boolean).join(separator)),
    group: paths.relative(group),
    ...(file && { file }),
    status: failure ? 'failed' : isSkipped ? 'skipped' : 'passed',
  };
  if (!failure) return test;
  if (!file) Object.assign(test, resolveInGoPackage(paths, group, text));
  locateFailure(paths, test, text, hint);
  return { ...test, message };
}

function textOf({ attributes, text }: XmlElement): string {
  const summary = plain((attributes.message ?? '').slice(0, maxTextLength)).trim();
  const body = plain(text.slice(0, maxTextLength)).trim();
  // The summary goes first unless the body starts with it: pytest's body starts with the test's source.
  const bare = (part: string) => part.replace(/\s/g, '');
  return bare(body.slice(0, summary.length + 40)).includes(bare(summary)) ? body : `${summary}\n${body}`;
}

/** Recognises a case that really reports a file or package which did not load. Each runner has its own form. */
function readLoadFailure(element: XmlElement, text: string, context: CaseContext): TestCase | undefined {
  const { paths, hint, suites } = context;
  const { name = '', classname = '' } = element.attributes;
  const suite = suites.at(-1)?.attributes.name ?? '';
  const dotted = [classname, name].filter(Boolean).join('.');
  if (text.startsWith('collection failure'))
    return loadFailure(name, resolveDotted(paths, dotted, hint)?.file);
  const goLoadFailure = /\[(?:build|setup) failed\]/;
  if (goLoadFailure.test(name === 'TestMain' ? text : name))
    return loadFailure(classname || suite, undefined);
  const isJest = classname === 'Test suite failed to run';
  const isTopLevel = classname === name ? suite === name : classname === 'test' && suites.length === 0;
  const file = isJest || isTopLevel ? paths.resolve(name, hint) : undefined;
  const isFile =
    isTopLevel && (isFilePlaceholder(paths, name, hint) || (classname === name && text !== '' && file));
  return isJest || isFile ? loadFailure(paths.relative(name), file) : undefined;
}

/** Works out a case's name, group and file. Runners fill in `classname` in different ways. */
function identify({ attributes }: XmlElement, { paths, hint, suites }: CaseContext) {
  const { name = '', classname = '' } = attributes;
  const resolve = (printed = '') => paths.resolve(printed, hint);
  const suite = suites.at(-1)?.attributes ?? {};
  const declaredFile = resolve(attributes.file) ?? resolve(suite.file ?? suite.filepath);

  // node:test gives every case the same class, and nests its suites instead.
  if (classname === 'test' && suite.name !== 'pytest') {
    const names = [...suites.map((each) => each.attributes.name ?? ''), name];
    return { names, group: declaredFile ?? '', file: declaredFile };
  }
  const python =
    !declaredFile || declaredFile.endsWith('.py') ? resolveDotted(paths, classname, hint) : undefined;
  if (python && /^[\w.-]+$/.test(classname) && (suite.name === 'pytest' || looksLikeTestFile(python.file))) {
    return { names: [...python.rest, name], group: python.file, file: python.file };
  }
  // A suite may be named after the source file that it tests.
  const ifTestFile = (file?: string) => (file && looksLikeTestFile(file) ? file : undefined);
  const classFile = classname === suite.name ? resolve(classname) : ifTestFile(resolve(classname));
  const file = declaredFile ?? classFile ?? ifTestFile(resolve(suite.name));
  // jest-junit repeats the whole name as the class, and names the suite after whichever test comes first.
  const classLabel = classname === name || (classFile && classFile === file) ? '' : classname;
  return file ? { names: [classLabel, name], group: file, file } : { names: [name], group: classLabel };
}

interface XmlElement {
  tag: string;
  attributes: Partial<Record<string, string>>;
  children: XmlElement[];
  text: string;
}

type Parsed = Record<string, unknown>;

/** The parser expands no entities, so a report cannot blow up in memory. `decode` handles XML's built-in ones. */
const parser = new XMLParser({
  preserveOrder: true,
  ignoreAttributes: false,
  attributeNamePrefix: '',
  processEntities: false,
  parseTagValue: false,
  trimValues: false,
  ignoreDeclaration: true,
  ignorePiTags: true,
  cdataPropName: '#cdata',
});

/** Returns a document's top-level elements, or what is wrong with it. */
function parseXml(text: string): XmlElement[] | { problem: string } {
  const xml = text.trimStart();
  if (xml === '') return { problem: 'it is empty' };
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- the parser alone accepts a document that is cut off
  const validation = XMLValidator.validate(xml);
  if (validation !== true) return { problem: validation.err.msg };
  try {
    return toElement('', parser.parse(xml) as Parsed[]).children;
  } catch (error) {
    return { problem: messageOf(error) };
  }
}

function toElement(tag: string, nodes: Parsed[], attributes: Record<string, string> = {}): XmlElement {
  const element: XmlElement = { tag, attributes: {}, children: [], text: '' };
  for (const [name, value] of Object.entries(attributes)) element.attributes[name] = decode(value);
  for (const node of nodes) {
    const name = Object.keys(node).find((key) => key !== ':@') ?? '';
    const content = node[name];
    if (typeof content === 'string') element.text += decode(content);
    else if (name === '#cdata') element.text += (content as { '#text'?: string }[])[0]?.['#text'] ?? '';
    else element.children.push(toElement(name, content as Parsed[], node[':@'] as Record<string, string>));
  }
  return element;
}

const xmlEntities: Partial<Record<string, string>> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" };

function decode(text: string): string {
  return text.replace(/&(lt|gt|amp|quot|apos|#\d{1,7}|#x[\da-fA-F]{1,6});/g, (whole, name: string) => {
    const code = Number(name.replace('#', '0'));
    return xmlEntities[name] ?? (code <= 0x10ffff ? String.fromCodePoint(code) : whole);
  });
}
