// The `protected` rule asks a person to approve changes to files that control CI, git hooks, agents or tflo.
import { isAbsolute, relative } from 'node:path';
import { parse } from 'jsonc-parser';
import { failed } from '../../model/failure.ts';
import type { ChangedFile } from '../../model/ports/repository.ts';
import type { Finding } from '../../model/proof.ts';
import type { Settings } from '../../model/settings.ts';
import { plural } from '../../support/text.ts';
import { describeEdit, oldPathOf, readVersions } from '../change/change.ts';
import { globMatcher, joinPath, nameOf } from '../change/paths.ts';
import type { StaticRule, Verdict } from '../rule.ts';

const rule = 'protected';

/** Matches these names at any depth. A folder's own name matches too, because a symbolic link could replace it. */
function matchNames(...names: string[]): RegExp {
  return new RegExp(`(^|/)(${names.join('|').replaceAll('.', '\\.').replaceAll('*', '[^/]*')})(/|$)`);
}

const alwaysProtected = Object.entries({
  'tflo’s settings': matchNames('tflo.json'),
  'part of CI': matchNames(
    '.github/(workflows|actions)|.(gitea|forgejo)/workflows|*.gitlab-ci.ya?ml|.gitlab/ci|.circleci|.buildkite',
    '.travis.yml|.drone.yml|.cirrus.yml|.?appveyor.yml|.woodpecker(.ya?ml)?|jenkinsfile',
    '.?azure-pipelines(*.ya?ml)?|bitbucket-pipelines.yml|cloudbuild.ya?ml',
  ),
  'part of the git hooks': matchNames(
    '.husky|.huskyrc*|husky.config.*|.git-?hooks|.lefthook(-local)?|.?lefthook(-local)?.(ya?ml|toml|jsonc?)',
    '.pre-commit-config.ya?ml|.?simple-git-hooks.(json|[cm]?js)|.overcommit.yml',
  ),
  'part of the agents’ settings or instructions': matchNames(
    '.(claude|codex|gemini|cursor|windsurf|opencode|agents|roo|kiro|junie|continue)',
    '(agents?|claude|gemini)(.local|.override)?.md|.(cursor|windsurf|cline)rules|.aider.conf.yml',
    '.mcp.json|.vscode/mcp.json|opencode.jsonc?|.github/(copilot-instructions.md|instructions|agents|prompts|hooks)',
  ),
});

export const protectedFiles: StaticRule = {
  name: rule,
  async apply({ change }) {
    const changed = change.files.filter(({ path }) => nameOf(path) === 'package.json');
    const manifests = await readVersions(change, changed);
    if (failed(manifests)) return manifests;
    const hookManifests = manifests
      .filter(({ old, now }) => hooksIn(old) !== hooksIn(now))
      .map(({ file }) => file.path);
    return judgeProtected(change.files, change.settings, change.repository, hookManifests);
  },
};

/** Some tools read their git hooks from package.json. */
function hooksIn(manifest: string): string {
  const keys = (parse(manifest) ?? {}) as Record<string, unknown>;
  return JSON.stringify(['simple-git-hooks', 'husky', 'gitHooks', 'pre-commit'].map((key) => keys[key]));
}

export function judgeProtected(
  files: readonly ChangedFile[],
  settings: Settings,
  project: { root: string; prefix: string },
  hookManifests: readonly string[] = [],
): Verdict {
  const byName = createProtectionLookup(settings, project);
  const reasonFor = (path: string) =>
    byName(path) ?? (hookManifests.includes(path) ? 'where git hooks are set' : undefined);
  const findings = files.flatMap((changed): Finding[] => {
    const { path, previousPath } = changed;
    // For a renamed file, the finding names whichever path is protected.
    const file = [oldPathOf(changed), path].find((end) => reasonFor(end));
    if (file === undefined) return [];
    const message = `${describeEdit(changed)}, which a person must allow, since ${file === path && !previousPath ? 'it' : file} is ${reasonFor(file) ?? ''}.`;
    return [{ rule, blocking: true, message, file }];
  });
  return { summary: `${plural(findings.length, 'protected file')} touched`, findings };
}

/** Returns a function that says why a path is protected. It ignores letter case, as macOS and Windows do. */
function createProtectionLookup(
  { tracker, memory, gate, roles }: Settings,
  { root, prefix }: { root: string; prefix: string },
) {
  const within = (folder: string) => (path: string) => `${path}/`.startsWith(`${folder.toLowerCase()}/`);
  const memoryDir = isAbsolute(memory.dir) ? relative(root, memory.dir) : joinPath(prefix, memory.dir);
  const isOnBoard = within(joinPath(prefix, 'tickets'));
  const instructions = Object.values(roles).flatMap(({ instructions: file }) =>
    file ? joinPath(prefix, file).toLowerCase() : [],
  );
  const isInMemory = within(memoryDir.replaceAll('\\', '/'));
  const globs = gate.protected.map((glob) => glob.toLowerCase());
  const isListed = globMatcher(prefix.toLowerCase(), globs);
  return (asWritten: string): string | undefined => {
    const path = asWritten.toLowerCase();
    const [reason] = alwaysProtected.find(([, pattern]) => pattern.test(path)) ?? [];
    if (reason && !isDocsPage(asWritten)) return reason;
    if (tracker.kind === 'local' && isOnBoard(path)) return 'on the local board';
    if (instructions.includes(path)) return 'a role’s instructions';
    if (isInMemory(path)) return 'in tflo’s memory folder';
    return isListed(path) ? 'listed in `gate.protected`' : undefined;
  };
}

/** A documentation page such as docs/agents.md does not instruct agents. */
function isDocsPage(path: string): boolean {
  const page = /(^|\/)(docs?|documentation|content|site)\/(.*\/)?(agents?|claude|gemini)\.md$/;
  return page.test(path) && !/(^|\/)\./.test(path);
}
