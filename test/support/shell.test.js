import assert from 'node:assert/strict';
import { readShellLine, splitAtAnd, splitCommands } from '../../src/support/shell.ts';

describe('reading a shell line', () => {
  for (const [line, commands, isPlain] of [
    [`git commit -m "a; b" 'c d' e\\ f`, ['git,commit,-m,a; b,c d,e f'], true],
    ['a && b | c; d\ne', ['a', 'b', 'c', 'd', 'e'], true],
    ['npm test 2>&1 >/dev/null', ['npm,test'], true],
    ['ls *.js ${HOME} $1 ${', ['ls,*.js,${HOME},$1,${'], true],
    ['git pu\\\nsh', ['git,push'], true],
    ['a > file', ['a,file'], false],
    ['a $(b) `c`', ['a', 'b', 'c'], false],
    ['a "x $(b c)"', ['a,x $(b c)', 'b,c'], false],
    ['a # b; c', ['a,#,b', 'c'], false],
    ['a\r#; b', ['a\r#', 'b'], false],
    ["a 'b; c", ["a,'b", 'c'], false],
    ["a $'b'", ['a,$b'], false],
    ['cat <<E\ngit push\nE\nb', ['cat', 'b'], false],
  ])
    it(JSON.stringify(line), () => {
      const read = readShellLine(line);
      assert.deepEqual([read.commands.map(String), read.isPlain], [commands, isPlain]);
    });

  it('marks the files that are written, if asked to', () => {
    const { commands } = splitCommands('a < in >> out &> log', { marksOutput: true });
    assert.deepEqual(commands, [['a', 'in', '>', 'out', '>', 'log']]);
  });

  it('splits at && and keeps the quotes, unless the script has other syntax', () => {
    assert.deepEqual(splitAtAnd(`a "b && c" && d 'e'`), [
      ['a', '"b && c"'],
      ['d', "'e'"],
    ]);
    for (const script of ['a | b', 'a "$b"', 'a &&', 'a\nb', "a 'b", ''])
      assert.equal(splitAtAnd(script), undefined, script);
  });
});
