// Builds the text of the GitHub Actions workflow. The manual's page on Actions explains its design.

export const workflowName = 'tflo.yml';
export const tokenSecret = 'TFLO_TOKEN';
export const packageVariable = 'TFLO_PACKAGE';

interface WorkflowParts {
  /** The project's folder relative to the repository's root, with forward slashes. Empty for the root itself. */
  subfolder: string;
  watchesIssues: boolean;
  /** Shell lines that install the agents. */
  install: string[];
  /** `NAME: value` lines, for both jobs. */
  serviceEnv: string[];
  /** `NAME: value` lines, only for the job that runs agents. */
  agentEnv: string[];
}

const expression = (source: string) => `\${{ ${source} }}`;
const indented = (width: number, lines: string[]) =>
  lines.map((line) => `\n${' '.repeat(width)}${line}`).join('');

const commonSteps = `      - name: Check the repository's settings
        env:
          HAS_TOKEN: ${expression(`secrets.${tokenSecret} != ''`)}
          HAS_PACKAGE: ${expression(`vars.${packageVariable} != ''`)}
        run: |
          if [ "$HAS_TOKEN" != true ]; then
            echo "::error::Set the secret ${tokenSecret} to a personal or app token. What the workflow's own token pushes starts no CI."
          fi
          if [ "$HAS_PACKAGE" != true ]; then
            echo "::error::Set the variable ${packageVariable} to the path or address of tflo's tarball, or the address of its git repository."
          fi
          [ "$HAS_TOKEN $HAS_PACKAGE" = "true true" ]
      - uses: actions/checkout@v5
        with:
          ref: ${expression('github.event.repository.default_branch')}
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - name: Install tflo
        env:
          ${packageVariable}: ${expression(`vars.${packageVariable}`)}
        run: |
          package="$${packageVariable}"
          if [ -f "$PWD/$package" ]; then package="$PWD/$package"; fi
          mkdir "$RUNNER_TEMP/tflo"
          cd "$RUNNER_TEMP/tflo"
          echo '{}' > package.json
          # npm 12 refuses addresses unless they are allowed.
          if ! npm install --allow-git=root --allow-remote=root -- "$package"; then
            echo "::error::npm could not install ${packageVariable}. An address must be readable without a login. Or commit the tarball, and give its path."
            exit 1
          fi
          echo "$PWD/node_modules/.bin" >> "$GITHUB_PATH"
      - name: Give git an identity
        run: |
          git config --global user.name 'github-actions[bot]'
          git config --global user.email '41898282+github-actions[bot]@users.noreply.github.com'`;

/** Codex's own sandbox needs the same, so the step is there even if tflo's is off. */
const sandboxStep = `      - name: Set up the sandbox
        run: |
          if ! command -v bwrap; then
            sudo apt-get update
            sudo apt-get install --yes bubblewrap
          fi
          # Ubuntu restricts the user namespaces that bubblewrap needs.
          if ! bwrap --unshare-all --ro-bind / / /bin/true; then
            sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
          fi`;

const disableWorkflowCommands = `          # tflo prints what tickets say, which the runner must not take for commands.
          echo "::stop-commands::$(node -p 'crypto.randomUUID()')"`;

export function workflowText(parts: WorkflowParts): string {
  const { subfolder, watchesIssues, install, serviceEnv, agentEnv } = parts;
  const tfloStepSettings = (extraEnv: string[]) =>
    indented(8, subfolder ? [`working-directory: ${JSON.stringify(subfolder)}`, 'env:'] : ['env:']) +
    indented(10, [`GITHUB_TOKEN: ${expression(`secrets.${tokenSecret}`)}`, ...serviceEnv, ...extraEnv]);
  const agentStep =
    install.length > 0
      ? ['- name: Install the agent', '  run: |', ...install.map((line) => `    ${line}`)]
      : [];

  return `# Runs tflo's conductor. \`tflo init --actions\` wrote this file, and leaves your changes to it alone.
name: tflo

# Pull requests and reviews trigger nothing, since that would run the pull request's copy of this file.
# GitHub blocks pull_request_target, which would avoid that, in public repositories.
on:
  schedule:
    - cron: '7,22,37,52 * * * *'${indented(2, watchesIssues ? ['issues:', '  types: [labeled, unlabeled]'] : [])}
  workflow_dispatch:

permissions: {}

jobs:
  pass:
    if: >-
      github.event_name != 'workflow_dispatch' ||
      github.ref == format('refs/heads/{0}', github.event.repository.default_branch)
    runs-on: ubuntu-latest
    timeout-minutes: 30
    concurrency:
      group: tflo-pass
    permissions:
      contents: read
    outputs:
      keys: ${expression('steps.pass.outputs.keys')}
    steps:
${commonSteps}
      - name: Run a pass
        id: pass${tfloStepSettings([])}
        run: |
${disableWorkflowCommands}
          # A pass that has a problem with one item still has dispatches for the others.
          status=0
          tflo sync --plan --json > "$RUNNER_TEMP/pass.json" || status=$?
          cat "$RUNNER_TEMP/pass.json"
          node -e '
            const { dispatches = [] } = JSON.parse(fs.readFileSync(0, "utf8"));
            if (dispatches.length > 0) console.log("keys=" + JSON.stringify(dispatches.map(({ key }) => key)));
          ' < "$RUNNER_TEMP/pass.json" >> "$GITHUB_OUTPUT"
          exit "$status"

  dispatch:
    needs: pass
    if: ${expression("!cancelled() && needs.pass.outputs.keys != ''")}
    runs-on: ubuntu-latest
    timeout-minutes: 350
    strategy:
      fail-fast: false
      matrix:
        # "none" never runs: it is for runners that read the matrix of a job that they skip.
        key: ${expression('fromJSON(needs.pass.outputs.keys || \'["none"]\')')}
    concurrency:
      group: tflo-dispatch-${expression('matrix.key')}
    permissions:
      contents: read
    steps:
${commonSteps}
${sandboxStep}${indented(6, agentStep)}
      # Install here whatever else your setup and checks need.
      - name: Run the dispatch${tfloStepSettings([...agentEnv, `DISPATCH_KEY: ${expression('matrix.key')}`])}
        run: |
${disableWorkflowCommands}
          # This tflo.json is the default branch's own, so its openings of the sandbox are accepted.
          tflo trust --accept
          # A job that is cancelled, or out of time, signals only its shell. So tflo takes the shell's place.
          exec tflo sync --run "$DISPATCH_KEY"
`;
}
