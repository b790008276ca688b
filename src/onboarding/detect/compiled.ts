// Detects the checks of Go and Rust projects.
import type { DetectedChecks } from './detected-checks.ts';
import { tomlTable, type Tree } from './tree.ts';

export function detectGo({ has, read }: Tree): DetectedChecks {
  // `./...` does not enter other modules, so a workspace's modules are named one by one.
  const used = read('go.work').matchAll(/^\s*(?:use\s+)?(\.(?:\/[\w./-]+)?)\s*(?:\/\/.*)?$/gm);
  const modules = [...used].map(([, folder = '.']) => folder.replace(/\/$/, ''));
  if (modules.length === 0 && !has('go.mod')) return { checks: {} };
  const packages = (modules.length > 0 ? modules : ['.']).map((folder) => `${folder}/...`).join(' ');
  const hasLinter = ['yml', 'yaml', 'toml', 'json'].some((ending) => has(`.golangci.${ending}`));
  return {
    checks: {
      // Without -count=1, Go repeats an earlier run's results instead of running the tests.
      test: `go test -json -count=1 ${packages}`,
      lint: `${hasLinter ? 'golangci-lint run' : 'go vet'} ${packages}`,
    },
  };
}

export function detectRust({ has, read }: Tree): DetectedChecks {
  if (!has('Cargo.toml')) return { checks: {} };
  const manifest = read('Cargo.toml');
  // If the workspace has default members, the team has already chosen which crates a plain command covers.
  const workspace = tomlTable(manifest, 'workspace');
  const scope = workspace && !workspace['default-members'] ? ' --workspace' : '';
  const lints = tomlTable(manifest, 'lints', 'clippy') ?? tomlTable(manifest, 'workspace', 'lints', 'clippy');
  const usesClippy = has('clippy.toml') || has('.clippy.toml') || lints;
  return {
    checks: {
      test: `cargo test${scope} --no-fail-fast`,
      ...(usesClippy && { lint: `cargo clippy${scope} --all-targets` }),
    },
  };
}
