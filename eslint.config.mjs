import js from '@eslint/js';
import { createNodeResolver, importX } from 'eslint-plugin-import-x';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';
import noIgnoredFailure from './scripts/eslint-no-ignored-failure.mjs';

const base = ['model', 'support'];
const capabilities = ['gate', 'playbooks', 'triage', 'memory', 'handoffs'];
const belowCapabilities = ['isolation', 'store', ...base];
const belowRuntime = ['settings', 'effects', 'workflow', ...capabilities, ...belowCapabilities];

/** What each folder of src/ may import, besides itself. docs/architecture.md gives the reasons. */
const layers = {
  editor: ['api', ...base],
  cli: ['api', ...base],
  api: ['onboarding', 'conductor', 'loop', 'runtime', ...belowRuntime, 'integrations'],
  onboarding: ['runtime', ...belowRuntime, 'integrations'],
  conductor: ['runtime', ...belowRuntime],
  loop: ['runtime', ...belowRuntime],
  runtime: belowRuntime,
  settings: ['playbooks', ...base],
  effects: ['workflow', ...capabilities, ...belowCapabilities],
  workflow: ['playbooks', 'triage', ...base],
  ...Object.fromEntries(capabilities.map((name) => [name, belowCapabilities])),
  isolation: base,
  store: base,
  integrations: base,
  support: ['model'],
  model: [],
};

const zones = [
  ...Object.entries(layers).map(([name, allowed]) => ({
    target: `./src/${name}`,
    from: './src',
    // The list of providers loads no client library, so every layer above the base may read it.
    except: [name, ...allowed, ...(base.includes(name) ? [] : ['integrations/providers.ts'])].map(
      (folder) => `./${folder}`,
    ),
  })),
  { target: './webview-ui', from: './src', except: ['./api/views/panel-messages.ts'] },
];

export default defineConfig(
  { ignores: ['dist', '.vscode-test', 'test-results'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['test/**'],
    extends: [tseslint.configs.recommended],
    languageOptions: { globals: globals.mocha },
  },
  {
    files: ['test/**/*.cjs'],
    rules: { '@typescript-eslint/no-require-imports': ['error', { allow: ['^vscode$', '^node:'] }] },
  },
  {
    files: ['src/**/*.ts', 'webview-ui/**/*.{ts,tsx}'],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { 'import-x': importX, tflo: { rules: { 'no-ignored-failure': noIgnoredFailure } } },
    settings: {
      'import-x/extensions': ['.ts', '.tsx'],
      'import-x/parsers': { '@typescript-eslint/parser': ['.ts', '.tsx'] },
      'import-x/resolver-next': [createNodeResolver({ extensions: ['.ts', '.tsx', '.js'] })],
    },
    rules: {
      'import-x/no-cycle': ['error', { ignoreExternal: true }],
      'import-x/no-restricted-paths': ['error', { zones }],
      'tflo/no-ignored-failure': 'error',
      '@typescript-eslint/no-confusing-void-expression': 'off',
      '@typescript-eslint/no-meaningless-void-operator': 'off',
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, argsIgnorePattern: '^_' }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  {
    files: ['src/**/*.ts'],
    ignores: ['src/support/proxy.ts'],
    rules: {
      'no-restricted-globals': [
        'error',
        {
          name: 'fetch',
          message: 'Use `send` from support/http.ts, which scans for secrets and uses the proxy.',
        },
      ],
    },
  },
  {
    files: ['src/**/*.ts', 'webview-ui/**/*.{ts,tsx}'],
    ignores: ['src/editor/**'],
    rules: {
      'no-restricted-imports': ['error', { name: 'vscode', message: 'Only src/editor knows the editor.' }],
    },
  },
  {
    files: ['src/**/*.ts'],
    // Apart from the process runner, these start only git, a fixed system program, or the user's own
    // editor or agent on the user's terminal.
    ignores: [
      'src/gate/screenshots/camera.ts',
      'src/integrations/process/**',
      'src/integrations/git/git.ts',
      'src/cli/commands/{handoff,steer}.ts',
      'src/store/local/checkout-files.ts',
      'src/support/process-identity.ts',
    ],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector: 'Literal.source[value=/^(execa|simple-git|(node:)?child_process)$/]',
          message: 'Start a program with `runTrusted` or `runUntrusted` from the `Processes` port.',
        },
      ],
    },
  },
);
