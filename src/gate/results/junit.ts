// Reads test results from JUnit XML reports, and passes RSpec's and .NET's on to their readers.
// A `hint` names the workspace package that paths are relative to.
import { posix } from 'node:path';
import { oneLine, plain } from '../../support/text.ts';
import { loadFailure, maxMessageLength, separator, tally, cleanText } from './cases.ts';
import type { TestCase, TestResults } from './cases.ts';
import {
  createPaths,
  isFilePlaceholder,
  locateFailure,
  locateGoParents,
  looksLikeTestFile,
  resolveClass,
  resolveDotted,
  resolveInGoPackage,
  type CommandLocation,
  type PackageHint,
  type Paths,
} from './paths.ts';
import { readRSpecReport } from './rspec-report.ts';
import { readTrx } from './trx.ts';
import { parseXml, type XmlElement } from './xml.ts';

/** The cases are counted here, because the counts in a report's attributes are often wrong. */
export function readJUnit(
  reports: { path: string; xml: string }[],
  location: CommandLocation,
): TestResults | { problem: string } {
  const paths = createPaths(location);
  const tests: TestCase[] = [];
  let source: TestResults['source'] = 'junit';
  const addOther = (found: TestCase[]) => {
    source = 'report';
    for (const test of found) tests.push(test);
  };
  for (const { path, xml } of reports) {
    const name = paths.relative(path);
    const examples = xml.trimStart().startsWith('{') ? readRSpecReport(xml, paths) : undefined;
    if (examples) {
      addOther(examples);
      continue;
    }
    const rootElements = parseXml(xml);
    if ('problem' in rootElements)
      return { problem: `The report ${name} is cut off or malformed: ${oneLine(rootElements.problem)}` };
    if (rootElements[0]?.tag === 'TestRun') {
      addOther(readTrx(rootElements[0], paths));
      continue;
    }
    const notJUnit = `The report ${name} is not JUnit XML: it has no <testsuites> or <testsuite> at its top.`;
    if (rootElements.length === 0 || !rootElements.every(isSuite)) return { problem: notJUnit };
    const hint = packageOf(name, paths, location);
    for (const top of rootElements) collect(top, { paths, hint, suites: [] }, tests);
  }
  locateGoParents(tests);
  return { source, totals: tally(tests), tests, namesAll: true };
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
  // CTest's failure says nothing, and the test's output is beside it.
  const printed = () => child('system-out')?.text.slice(-maxMessageLength) ?? '';
  const text = failure ? textOf(failure).replace(/^(Failed)?\s*$/, printed) : '';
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
  const classSource = file ? undefined : resolveClass(paths, classname);
  if (classSource) return { names: [name], group: classname, file: classSource };
  // jest-junit repeats the whole name as the class, and names the suite after whichever test comes first.
  const classLabel = classname === name || (classFile && classFile === file) ? '' : classname;
  return file ? { names: [classLabel, name], group: file, file } : { names: [name], group: classLabel };
}
