import { plain } from '../../support/text.ts';
import {
  loadFailure,
  locate,
  looksLikeTestFile,
  separator,
  standsForFile,
  tidyMessage,
  tidyName,
} from './cases.ts';
import { type Hint, type Paths, resolveDotted, resolveInGoPackage } from './paths.ts';
import type { TestCase } from './types.ts';
import type { XmlElement } from './xml.ts';

export interface Surroundings {
  paths: Paths;
  hint: Hint;
  /** The suites that contain the case, outermost first. */
  suites: XmlElement[];
}

const maxTextLength = 20_000;

/** Reads one `<testcase>`. Returns undefined for a placeholder of a file in which no test ran. */
export function readCase(element: XmlElement, around: Surroundings): TestCase | undefined {
  const { paths, hint } = around;
  const child = (...tags: string[]) => element.children.find(({ tag }) => tags.includes(tag));
  // pytest leaves a case with no name for the test that ended its run.
  if (element.attributes.name === undefined) return undefined;
  const skip = child('skipped');
  // node:test marks a failing to-do as both skipped and failed.
  const failure = skip?.attributes.type === 'todo' ? undefined : child('failure', 'error');
  const text = failure ? textOf(failure) : '';
  const unloaded = unloadedBy(element, text, around);
  if (unloaded) return failure && { ...unloaded, message: tidyMessage(paths, text) };

  const isSkipped = skip ?? /^(?:skipped|disabled|notrun)$/.test(element.attributes.status ?? '');
  const { names, group, file } = identify(element, around);
  const test: TestCase = {
    name: tidyName(paths, names.filter(Boolean).join(separator)),
    group: paths.relative(group),
    ...(file && { file }),
    status: failure ? 'failed' : isSkipped ? 'skipped' : 'passed',
  };
  if (!failure) return test;
  if (!file) Object.assign(test, resolveInGoPackage(paths, group, text));
  locate(paths, test, text, hint);
  return { ...test, message: tidyMessage(paths, text) };
}

function textOf({ attributes, text }: XmlElement): string {
  const said = plain((attributes.message ?? '').slice(0, maxTextLength)).trim();
  const body = plain(text.slice(0, maxTextLength)).trim();
  // The summary goes first unless the body starts with it: pytest's body starts with the test's source.
  const bare = (part: string) => part.replace(/\s/g, '');
  return bare(body.slice(0, said.length + 40)).includes(bare(said)) ? body : `${said}\n${body}`;
}

/** Recognises a case that really reports a file or package which did not load. Each runner has its own form. */
function unloadedBy(
  element: XmlElement,
  text: string,
  { paths, hint, suites }: Surroundings,
): TestCase | undefined {
  const { name = '', classname = '' } = element.attributes;
  const suite = suites.at(-1)?.attributes.name ?? '';
  if (text.startsWith('collection failure')) {
    return loadFailure(name, resolveDotted(paths, [classname, name].filter(Boolean).join('.'), hint)?.file);
  }
  const goMark = /\[(?:build|setup) failed\]/;
  if (goMark.test(name) || (name === 'TestMain' && goMark.test(text))) {
    return loadFailure(classname || suite, undefined);
  }
  const isJest = classname === 'Test suite failed to run';
  const isTop = classname === name ? suite === name : classname === 'test' && suites.length === 0;
  if (
    isJest ||
    (isTop &&
      (standsForFile(paths, name, hint) || (classname === name && text !== '' && paths.resolve(name, hint))))
  ) {
    return loadFailure(paths.relative(name), paths.resolve(name, hint));
  }
  return undefined;
}

/** Works out a case's name, group and file. Runners fill in `classname` in different ways. */
function identify(
  { attributes }: XmlElement,
  { paths, hint, suites }: Surroundings,
): { names: string[]; group: string; file?: string } {
  const { name = '', classname = '' } = attributes;
  const resolve = (printed = '') => paths.resolve(printed, hint);
  const suite = suites.at(-1)?.attributes ?? {};
  const stated = resolve(attributes.file) ?? resolve(suite.file ?? suite.filepath);

  // node:test gives every case the same class, and nests its suites instead.
  if (classname === 'test' && suite.name !== 'pytest') {
    const names = [...suites.map((each) => each.attributes.name ?? ''), name];
    return { names, group: stated ?? '', file: stated };
  }
  const python = !stated || stated.endsWith('.py') ? resolveDotted(paths, classname, hint) : undefined;
  if (python && /^[\w.-]+$/.test(classname) && (suite.name === 'pytest' || looksLikeTestFile(python.file))) {
    return { names: [...python.rest, name], group: python.file, file: python.file };
  }
  // A suite may be named after the source file that it tests.
  const ofTests = (file?: string) => (file && looksLikeTestFile(file) ? file : undefined);
  const inClass = classname === suite.name ? resolve(classname) : ofTests(resolve(classname));
  const file = stated ?? inClass ?? ofTests(resolve(suite.name));
  // jest-junit repeats the whole name as the class, and names the suite after whichever test comes first.
  const owner = classname === name || (inClass && inClass === file) ? '' : classname;
  return file ? { names: [owner, name], group: file, file } : { names: [name], group: owner };
}
