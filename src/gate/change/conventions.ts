// The naming conventions by which the gate recognises tests, settings, dependencies and generated files.
import { hasGeneratedMark } from '../../support/generated.ts';
import { oldPathOf, type ChangeFile, type Versions } from './change.ts';
import { nameOf } from './paths.ts';

export function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'));
}

/** A file with such a name holds tests, in any folder. */
export const testName = anyOf(
  /\.(tests?|spec|e2e|e2e-spec|cy|test-d|spec-d|tst)\.[cm]?[jt]sx?$/,
  /_test\.go$|_spec\.rb$|\.bats$/,
);

/** Tests often have these names, but so do `ab_test.py`, `test-runner.js` and a command called `test.js`. */
export const likelyTestName = anyOf(
  /^(tests?|spec)([-_.].*)?\.([cm]?[jt]sx?|py|rb|rs|sh)$/,
  /[-_](tests?|spec)\.([cm]?[jt]sx?|py|rb|rs|sh)$/,
  /(Tests?|TestCase|Spec|IT)\.(java|kt|scala|groovy|cs|php|swift|[jt]s)$/,
);

/** A C or C++ test uses a test library's macros, or is a program that checks things. */
export function isTestInC(path: string, text: string): boolean {
  const stem = /([^/]+)\.(c|cc|cpp|cxx)$/i.exec(path)?.[1] ?? '';
  if (!/^test|tests?$/i.test(stem)) return false;
  if (/^\s*(TEST(_F|_P|_CASE)?|RUN_TEST|BOOST_AUTO_TEST_CASE)\s*\(/m.test(text)) return true;
  if (!/\bmain\s*\(/.test(text)) return false;
  if (/(^|[-_])tests?($|[-_\d])/i.test(stem)) return /assert|check|expect|\bfail/i.test(text);
  // A name such as `xmltest.cpp` could also be a product's, as `speedtest.c` is, so it takes more evidence.
  const checks = text.match(/(assert|check|expect|test)\w*\s*\(/gi) ?? [];
  return checks.length >= 10 && !/(^|\/)src\//.test(path);
}

export const testCase = new RegExp(
  anyOf(
    /^[ \t]*(await )?(Deno\.|t\.|tap\.|QUnit\.)?(describe|it|test|suite|specify)(\.\w+)*[ \t]*(\(\s*['"`[]|['"`])/,
    /^[ \t]*(async )?def test\w*|^class \w+\(.*TestCase\)|^[ \t]*RSpec\.describe\b/,
    /^[ \t]*(#\[(\w+::)*(rs)?test\b|@(Parameterized)?Test\b|\[(Fact|Theory|Test|TestCase|TestMethod)\b)/,
    /^[ \t]*public function test/,
  ).source,
  'm',
);

/** A plain script with assertions also counts as a test, if it is in a place where tests are expected. */
export const assertion = /^[ \t]*(assert\b|expect(Type|Error)?[(<]|t\.\w+\()/m;
export const testLibrary =
  /\b(from|import|require\()\s*['"]?(@testing-library|@jest|vitest|chai|sinon|pytest|unittest)\b/;
export const exportsCode = /^(export\b|module\.exports\b|exports\.|def |class |pub |func )/m;

export const testFolder =
  /^(tests|__tests?__|__specs?__|test-d|cypress|(unit|integration|e2e|functional|acceptance|type)[-_]?tests?|tests?[-_](unit|integration|e2e)|.+\.(Unit|Integration)?Tests?)$/;
/** These hold tests in some projects, and the product in others. */
export const ambiguousFolder = /^(test|testing|specs?|e2e)$/;
export const dataFolder =
  /^(__(\w+_)?snapshots__|__fixtures__|test[-_]?(data|fixtures)|.+\.[jt]sx?-snapshots)$/;
export const helperFolder = /^(__mocks__|test[-_]?(utils?|helpers?|support))$/;
/** These two patterns apply only inside a test folder. */
export const innerDataFolder =
  /^_*(fixtures?|snapshots?|golden|data|samples?|expected|resources|cassettes)_*$/;
export const innerHelperName =
  /^_[^_]|^(helpers?|support|utils?|common|mocks?|doubles|stubs|lib)(\.|$)|[-_.](helpers?|utils?)\./;
export const snapshotName = /\.(snap|snapshot|golden|ambr)$/;

export const setUpName = anyOf(
  /^conftest\.py$|^(spec|rails|test)_helper\.rb$/,
  /^(jest|vitest|mocha|karma|ava|playwright|tests?)[-._]?(global[-.]?)?([sS]etup|[tT]eardown)([-.]\w+)*\.[cm]?[jt]sx?$/,
  /^setup[-._]?([tT]ests?|[jJ]est|[vV]itest)([-.]\w+)*\.[cm]?[jt]sx?$/,
);
/** This pattern applies only inside a test folder. */
export const innerSetUpName =
  /^_?(global[-._]?)?(setup|teardown|bootstrap)([-.]\w+)*\.([cm]?[jt]sx?|php)$|\.setup\.[cm]?[jt]s$/i;

export const settingName = anyOf(
  /^(jest|vitest|ava|karma|playwright|cypress|wdio|nyc|c8|eslint|prettier|stylelint|xo|babel|oxlint)([-.][\w-]+)*\.(config|conf|workspace|projects)(\.[\w-]+)*\.([cm]?[jt]s|json)$/,
  /^\.(mocha|nyc|c8|tap|eslint|prettier|stylelint|babel|swc|oxlint|jshint|markdownlint|coverage|pylint)(rc)?(\.[\w.]+)?$/,
  /^\.(eslint|prettier|stylelint|jshint)ignore$|^eslint-suppressions\.json$|^(mocha\.opts|jasmine\.m?js(on)?)$/,
  /^[jt]sconfig([-.][\w.-]+)?\.json$|^(biome|tslint|turbo|knip|jest-e2e)\.jsonc?$|^\.(flowconfig|xo-config.*)$/,
  /^\.?(pytest\.(ini|toml)|mypy\.ini|ruff\.toml|flake8|pylintrc|isort\.cfg|bandit)$|^(pyrightconfig\.json|noxfile\.py|ty\.toml)$/,
  /^\.golangci\.\w+$|^(staticcheck\.conf|\.?revive\.toml)$|^\.?(clippy|rustfmt|nextest|tarpaulin)\.toml$/,
  /^\.(rspec|simplecov|rubocop(_todo)?\.yml|standard\.yml|shellcheckrc)$|\.(runsettings|ruleset)$/,
  /^\.?(phpunit|phpstan(-baseline)?|psalm(-baseline)?|phpcs)(\.dist)?\.(xml|neon)(\.dist)?$/,
  /^((checkstyle|pmd|spotbugs|testng)([-_]\w+)*\.xml|junit-platform\.properties|xunit\.runner\.json)$/,
);
/** The settings that a test runner reads without being told to. */
export const runnerConfigName = anyOf(
  /^(jest|vitest|ava|karma|playwright|wdio)([-.][\w-]+)*\.(config|conf)(\.[\w-]+)*\.([cm]?[jt]s|json)$/,
  /^\.(mocharc(\.\w+)?|taprc|rspec)$|^(mocha\.opts|jasmine\.m?js(on)?|conftest\.py|phpunit(\.dist)?\.xml(\.dist)?)$/,
);
export const settingPath = /(^|\/)\.cargo\/config(\.toml)?$/;
/** Vite's configuration is part of the product's build. It is a check setting only if it has a `test` key. */
export const viteConfig = /^vite\.config\.[cm]?[jt]s$/;

export const manifestName =
  /^(package\.json|pyproject\.toml|setup\.(py|cfg)|go\.mod|Cargo\.toml|Gemfile|composer\.json|pom\.xml|build\.gradle(\.kts)?|.+\.csproj)$/;

const dependencyName = anyOf(
  /\.lock(b|file)?$|[-.]lock\.(json|ya?ml)$|^npm-shrinkwrap\.json$|^go\.(work\.)?sum$/,
  /^(go\.work|pnpm-workspace\.yaml|Pipfile)$|(requirements|constraints)[\w.-]*\.(txt|in)$/,
);

export function isDependency(path: string): boolean {
  const name = nameOf(path);
  const isRequirements = /(^|\/)requirements\/[^/]+\.(txt|in)$/.test(path);
  return manifestName.test(name) || dependencyName.test(name) || isRequirements;
}

export function isVendored(path: string): boolean {
  return /(^|\/)(node_modules|_?vendor(ed)?|third[-_]party|site-packages|\.yarn)\//.test(path);
}

const prosePath =
  /\.(mdx?|markdown|rst|adoc)$|(^|\/)(README|CHANGE(LOG|S)|HISTORY|NEWS|LICEN[CS]E|AUTHORS|NOTICE)(\.txt)?$/i;
export const isProse = (path: string) => prosePath.test(path);

const generatedPath =
  /(^|\/)_*generated_*\/|[._](gen|generated|pb|pb\.gw|g|designer)\.\w+$|_pb2(_grpc)?\.pyi?$/i;
const bundlePath = /(^|\/)(dist\/|\.pnp\.)|[._]min\.\w+$/i;

export const isVendoredOrBundled = (path: string) => isVendored(path) || bundlePath.test(path);

/** Only the base's version counts, because a change could give any file a generated mark or name. */
export function isGenerated({ file, old }: Versions): boolean {
  return file.change !== 'added' && (hasGeneratedMark(old) || generatedPath.test(oldPathOf(file)));
}

/** Files that only people, git, the forge or an editor read. */
const repositoryFile =
  /^(CODEOWNERS|OWNERS|MAINTAINERS|CONTRIBUTORS|COPYING|(LICEN[CS]E|NOTICE)([-.][A-Z\d][\w.-]*)?|CITATION\.cff|renovate\.json5?|\.?codecov\.ya?ml|\.(editorconfig|gitignore|gitattributes|mailmap|git-blame-ignore-revs|nvmrc|renovaterc(\.json)?|gitlab-ci\.yml|travis\.yml|pre-commit-config\.yaml|env\.example))$/;
const repositoryFolder = /^\.(github|gitlab|circleci|vscode|idea|devcontainer|husky|changeset)\//;
const picture = /^docs?\/.*\.(png|jpe?g|gif|svg|webp)$/i;
/** A page in one of these may be a template or a prompt that the product reads. */
const productFolder = /(^|\/)(src|lib|app|pkg|internal|templates?|prompts?|content|pages)\//;

/** Whether the file is certainly not the product's code, data, settings or dependencies. */
export function isOutsideProduct(file: ChangeFile): boolean {
  const isNonProductPath = (path: string) =>
    repositoryFile.test(nameOf(path)) ||
    repositoryFolder.test(path) ||
    picture.test(path) ||
    (isProse(path) && (/^docs?\/|(^|\/)README[^/]*$/i.test(path) || !productFolder.test(path)));
  return !file.kinds.includes('code') || (isNonProductPath(file.path) && isNonProductPath(oldPathOf(file)));
}
