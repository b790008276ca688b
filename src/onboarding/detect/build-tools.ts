// Detects the tests of projects whose build tool runs them: Maven, Gradle, .NET and CMake.
import { reportFile, type DetectedChecks } from './detected-checks.ts';
import type { Machine } from './javascript/package.ts';
import type { ProjectFiles } from './tree.ts';

const maxFilesRead = 50;

/** Prefers the project's wrapper script, which pins the tool's version. */
const programOf = ({ has }: ProjectFiles, { isWindows }: Machine, wrapper: string, program: string) =>
  has(wrapper) ? (isWindows ? wrapper : `./${wrapper}`) : program;

export function detectJava(tree: ProjectFiles, machine: Machine): DetectedChecks {
  const { files, has, read } = tree;
  if (has('pom.xml')) {
    const run = `${programOf(tree, machine, 'mvnw', 'mvn')} --batch-mode --no-transfer-progress --fail-at-end test`;
    return { checks: { test: { run, report: '**/target/surefire-reports/TEST-*.xml' } } };
  }
  const scripts = files.filter((file) => /(^|\/)(build|settings)\.gradle(\.kts)?$/.test(file));
  if (!scripts.some((file) => !file.includes('/'))) return { checks: {} };
  // A check must leave no process running, and both Gradle and Kotlin would leave a daemon.
  const usesKotlin = scripts.slice(0, maxFilesRead).some((file) => /kotlin/i.test(read(file)));
  const kotlin = usesKotlin ? ' -Pkotlin.compiler.execution.strategy=in-process' : '';
  const run = `${programOf(tree, machine, 'gradlew', 'gradle')} test --continue --no-daemon --console=plain${kotlin}`;
  return { checks: { test: { run, report: '**/build/test-results/**/TEST-*.xml' } } };
}

export function detectDotNet({ files, read }: ProjectFiles): DetectedChecks {
  const projects = files.filter((file) => /\.[cf]sproj$/.test(file)).slice(0, maxFilesRead);
  const isTestProject = (file: string) =>
    /Test\.Sdk|xunit|NUnit|MSTest|TUnit|IsTestProject/i.test(file + read(file));
  const test = projects.find((file) => isTestProject(file) || /Tests?\.[cf]sproj$/.test(file));
  if (test === undefined) return { checks: {} };
  // `dotnet test` refuses a folder that has several solutions or projects.
  const target = files.find((file) => /\.slnx?$/.test(file)) ?? test;
  const quoted = /^[\w./-]+$/.test(target) ? target : `"${target.replace(/["$`%]/g, '?')}"`;
  // That platform has other flags, and writes a report only with a package for it.
  if (read('global.json').includes('Microsoft.Testing.Platform'))
    return { checks: { test: `dotnet test ${target === test ? '--project' : '--solution'} ${quoted}` } };
  const run = `dotnet test ${quoted} --disable-build-servers --logger trx --results-directory tflo-results`;
  return { checks: { test: { run, report: 'tflo-results/*.trx' } } };
}

const needsTools = /find_|pkg_|FetchContent|fuzz|bench|valgrind|sanit|coverage|cuda/i;

/** Returns what follows each `if(NAME)`, up to the next `endif`. */
const blocksFor = (name: string, text: string) =>
  text.match(new RegExp(String.raw`\bif\s*\(\s*${name}\s*\)[^]*?\bendif\b`, 'gi'))?.join('\n') ?? '';

export function detectCMake({ files, has, read }: ProjectFiles): DetectedChecks {
  const lists = files.filter((file) => /(^|\/)CMakeLists\.txt$/.test(file)).slice(0, maxFilesRead);
  const text = lists.map(read).join('\n').replace(/#.*/g, '');
  if (!has('CMakeLists.txt') || !/\b(enable_testing\s*\(|include\s*\(\s*CTest\b)/i.test(text))
    return { checks: {} };
  const optionsThatAreOff = read('CMakeLists.txt').matchAll(
    /^\s*option\s*\(\s*(\w+)\s+(?:"[^"]*"\s*)?(?:OFF\s*)?\)/gim,
  );
  const ofTests = lists
    .filter((file) => /^tests?\//.test(file))
    .map(read)
    .join('\n');
  // Many projects build their tests only when asked to, and some parts that have tests too.
  const testOptions = Array.from(optionsThatAreOff, ([, name = '']) => name).filter(
    (name) =>
      /(^|_)(BUILD|ENABLE|WITH)_?(UNIT_?)?TEST(S|ING)?$|^[a-z\d]+_TESTS?$/i.test(name) ||
      (blocksFor(name, ofTests).includes('add_executable') && !needsTools.test(name + blocksFor(name, text))),
  );
  const folder = 'tflo-build';
  // Many projects compile their assertions only into a debug build.
  const options = ['CMAKE_BUILD_TYPE=Debug', ...testOptions.map((name) => `${name}=ON`)];
  const configure = [`cmake -S . -B ${folder}`, ...options.map((option) => `-D${option}`)].join(' ');
  const run = `ctest --test-dir ${folder} --output-on-failure --no-tests=error --output-junit ${reportFile}`;
  return {
    checks: { test: { run, report: `${folder}/${reportFile}` } },
    build: `${configure} && cmake --build ${folder} --parallel 4`,
  };
}
