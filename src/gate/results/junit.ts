// Reads test results from JUnit XML reports.
import { posix } from 'node:path';
import { oneLine } from '../../support/text.ts';
import { placeGoParents, tally } from './cases.ts';
import { readCase, type Surroundings } from './junit-case.ts';
import { createPaths, type Hint, type Paths } from './paths.ts';
import type { Place, TestCase, TestResults } from './types.ts';
import { parseXml, type XmlElement } from './xml.ts';

/** The cases are counted here, because the counts in a report's attributes are often wrong. */
export function readJUnit(
  reports: { path: string; xml: string }[],
  place: Place,
): TestResults | { problem: string } {
  const paths = createPaths(place);
  const tests: TestCase[] = [];
  for (const { path, xml } of reports) {
    const name = paths.relative(path);
    const tops = parseXml(xml);
    if ('problem' in tops) {
      return { problem: `The report ${name} is cut off or malformed: ${oneLine(tops.problem)}` };
    }
    if (tops.length === 0 || !tops.every(isSuite)) {
      return {
        problem: `The report ${name} is not JUnit XML: it has no <testsuites> or <testsuite> at its top.`,
      };
    }
    const hint = packageOf(name, paths, place);
    for (const top of tops) collect(top, { paths, hint, suites: [] }, tests);
  }
  placeGoParents(tests);
  return { source: 'junit', totals: tally(tests), tests, namesAll: true };
}

const isSuite = ({ tag }: XmlElement) => tag === 'testsuite' || tag === 'testsuites';

function collect(element: XmlElement, outer: Surroundings, tests: TestCase[]): void {
  const around = element.tag === 'testsuite' ? { ...outer, suites: [...outer.suites, element] } : outer;
  for (const child of element.children) {
    if (isSuite(child)) collect(child, around, tests);
    const test = child.tag === 'testcase' ? readCase(child, around) : undefined;
    // jest-junit reports a file that did not load twice.
    const isRepeat = test?.isLoadFailure && tests.at(-1)?.isLoadFailure && tests.at(-1)?.name === test.name;
    if (test && !isRepeat) tests.push(test);
  }
}

/** Finds the workspace package that contains a report, because the report's paths are relative to it. */
function packageOf(report: string, paths: Paths, place: Place): Hint {
  const manifests = ['package.json', 'pyproject.toml', 'setup.py', 'pytest.ini', 'Cargo.toml', 'go.mod'];
  const parts = posix.dirname(report.replaceAll('\\', '/')).split('/');
  for (let length = parts.length; length > 0; length--) {
    const folder = posix.join(place.root, ...parts.slice(0, length));
    if (parts[0] !== '.' && manifests.some((name) => paths.resolve(`${folder}/${name}`))) return { folder };
  }
  return {};
}
