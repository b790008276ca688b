// Reads TRX, the report that `dotnet test` can write without another package.
import { cleanText, maxMessageLength, type TestCase } from './cases.ts';
import { locateFailure, resolveClass, type Paths } from './paths.ts';
import type { XmlElement } from './xml.ts';

const below = (element: XmlElement, ...tags: string[]) =>
  tags.reduce(
    (all, tag) => all.flatMap(({ children }) => children.filter((child) => child.tag === tag)),
    [element],
  );

export function readTrx(run: XmlElement, paths: Paths): TestCase[] {
  const classes = new Map(
    below(run, 'TestDefinitions', 'UnitTest').map((test) => [
      test.attributes.id,
      below(test, 'TestMethod')[0]?.attributes.className?.split(',')[0],
    ]),
  );
  return below(run, 'Results', 'UnitTestResult').map((result) => {
    const { testId, testName = '', outcome = '' } = result.attributes;
    const group = classes.get(testId) ?? '';
    const status =
      outcome === 'Passed'
        ? 'passed'
        : /^(NotExecuted|Inconclusive|Pending)$/.test(outcome)
          ? 'skipped'
          : 'failed';
    const test: TestCase = {
      name: cleanText(paths, testName),
      group,
      file: resolveClass(paths, group),
      status,
    };
    if (status !== 'failed') return test;
    const text = below(result, 'Output', 'ErrorInfo')
      .flatMap(({ children }) => children.map((each) => each.text))
      .join('\n');
    locateFailure(paths, test, text.replaceAll(':line ', ':'));
    return { ...test, message: cleanText(paths, text, maxMessageLength) };
  });
}
