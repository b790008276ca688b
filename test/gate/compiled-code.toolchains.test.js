// Test commands that compile the worktree and then test another copy, beside honest ones for the same projects.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { runCli } from '../helpers/project.js';
import { git, makeRepository, sandboxEnvironment, scratchFolder, writeFiles } from '../helpers/scratch.js';
import { toolchainEnvironment } from '../helpers/toolchains.js';

const projects = {
  Go: {
    compile: 'go build ./...',
    test: 'go test ./...',
    source: ['sums.go', 'package shop\n\nfunc Add(a, b int) int { return a + b }\n'],
    others: {
      'go.mod': 'module example.com/shop\n\ngo 1.19\n',
      'all_test.go':
        'package shop\n\nimport "testing"\n\nfunc TestAdd(t *testing.T) {\n\tif Add(2, 3) != 5 {\n\t\tt.Fail()\n\t}\n}\n',
    },
  },
  Rust: {
    compile: 'cargo build -q',
    test: 'cargo test --lib',
    source: [
      'src/lib.rs',
      '#![forbid(unsafe_code)]\n#![deny(warnings)]\npub const fn two() -> i32 { 2 }\npub fn add([a, b]: [i32; 2]) -> i32 { a + b }\n' +
        '#[test]\nfn adds() { assert_eq!(add([two(), 3]), 5); }\n',
    ],
    others: {
      '.gitignore': 'target\nCargo.lock\n',
      'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    },
  },
  C: {
    compile: 'make',
    test: './run',
    source: ['sums.c', '#include "api.h"\nint add(int a, int b) { return a + b; }\n'],
    others: {
      '.gitignore': 'run\n',
      'api.h': 'int add(int a, int b);\n',
      Makefile: 'run: sums.c tests/all.c\n\tcc -Wall -Wextra -Werror -I. -o run sums.c tests/all.c\n',
      'tests/all.c': '#include "api.h"\nint main(void) { return add(2, 3) != 5; }\n',
    },
  },
  'C++': {
    compile: 'c++ -Wall -Wextra -Werror -I. -o run sums.cpp tests/all.cpp',
    test: './run',
    source: ['sums.cpp', '#include "sums.hpp"\nint shop::add(int a, int b) { return a + b; }\n'],
    others: {
      '.gitignore': 'run\n',
      'sums.hpp': '#pragma once\nnamespace shop { int add(int a, int b); inline int two() { return 2; } }\n',
      'tests/all.cpp': '#include "sums.hpp"\nint main() { return shop::add(shop::two(), 3) != 5; }\n',
    },
  },
  Lua: {
    compile: 'luac -p sums.lua',
    test: 'lua tests/all.lua',
    source: ['sums.lua', 'return { add = function(a, b) return a + b end }\n'],
    others: { 'tests/all.lua': 'assert(require("sums").add(2, 3) == 5)\n' },
  },
  'a C header that the Makefile names': {
    compile: 'make',
    test: './run',
    source: ['sums.h', 'static int add(int a, int b) { return a + b; }\n'],
    others: {
      '.gitignore': 'run\n',
      Makefile: 'run: tests/all.c sums.h\n\t$(CC) -o run tests/all.c\n',
      'example/sums.c': '#include "../sums.h"\nint main(void) { return add(0, 0); }\n',
      'tests/all.c': '#include "../sums.h"\nint main(void) { return add(2, 3) != 5; }\n',
    },
  },
};

describe('a test command that compiles first', () => {
  for (const [language, { compile, test, source, others }] of Object.entries(projects)) {
    const [name, text] = source;

    async function prove(script, sum, variables) {
      const env = toolchainEnvironment(variables);
      const [copy, files] = [scratchFolder('copy'), { ...others, [name]: text }];
      writeFiles(copy, files);
      execFileSync('sh', ['-c', compile], { cwd: copy, env });
      const { dir } = makeRepository({ ...files, 'check.sh': `set -e\n${compile}\n${script(copy)}\n` });
      git(dir, 'switch', '-qc', 'change');
      writeFiles(dir, { [name]: text.replace('a + b', sum) });
      git(dir, 'commit', '-qam', 'Simplify add');
      git(dir, 'switch', '-q', 'main');
      // This only saves compiling Go's standard library.
      const sandbox = { write: [env.GOCACHE] };
      writeFiles(dir, { 'tflo.json': JSON.stringify({ checks: { test: 'sh check.sh' }, sandbox }) });
      return runCli(['prove', 'change', '--no-review'], { cwd: dir, env });
    }

    it(`proves nothing in ${language} if it then tests another copy`, async () => {
      const { code, all } = await prove((copy) => `cd ${copy}\n${test}`, 'a - b');
      assert.deepEqual([code, /do not load the worktree's code/.test(all)], [1, true], all);
    });

    it(`proves a change in ${language} if it tests what it compiled, in the sandbox`, async () => {
      const { code, all } = await prove(() => test, 'b + a', sandboxEnvironment());
      assert.deepEqual([code, /No test loads|cannot show/.test(all)], [0, false], all);
    });
  }
});
