// Detects the tests of a Ruby project: RSpec, or minitest and test-unit, which name each test when they are verbose.
import type { CheckSetting } from '../../model/settings.ts';
import type { DetectedChecks } from './detected-checks.ts';
import type { ProjectFiles } from './tree.ts';

const rspecReport = 'tflo-rspec.json';
const testFile = /^(test|spec)\/(.*\/)?((test|spec)(_[^/]*)?|[^/]*_(test|spec))\.rb$/;
const helperFile = /(test|spec)_helper\.rb$/;

export function detectRuby(tree: ProjectFiles): DetectedChecks {
  const { has } = tree;
  const test = testCheck(tree, has('Gemfile') ? 'bundle exec ' : '');
  if (!test) return { checks: {} };
  // `bundle check` needs no network if the gems are there.
  const setup = has('Gemfile') && !has('Gemfile.lock') && 'bundle check || bundle install';
  return { checks: { test }, ...(setup && { setup }) };
}

function testCheck({ files, has, read }: ProjectFiles, exec: string): CheckSetting | undefined {
  const tests = files.filter((file) => testFile.test(file) && !helperFile.test(file));
  const [first] = tests;
  if (first === undefined) return undefined;
  const rakefile = read('Rakefile');
  const isMinitestSpec = /minitest/i.test(read('spec/spec_helper.rb') + read(first));
  if (has('.rspec') || (first.startsWith('spec/') && !isMinitestSpec)) {
    const run = `${exec}rspec --format progress --format json --out ${rspecReport}`;
    return { run, report: rspecReport, files: `${run} {files}` };
  }
  if (has('bin/rails')) return { run: 'bin/rails test --verbose', files: 'bin/rails test --verbose {files}' };
  const [, kind, task = 'test'] = /(Minitest|Rake)::TestTask\.\w+(?:[ (]+[:"'](\w+))?/.exec(rakefile) ?? [];
  if (kind !== undefined) return `${exec}rake ${task} ${kind === 'Minitest' ? 'A' : 'TESTOPTS'}=-v`;
  const ownTask = /\btask[ (]+[:"']?(test|spec)\b/.exec(rakefile)?.[1];
  if (ownTask) return `${exec}rake ${ownTask} TESTOPTS=-v`;
  const folder = first.split('/')[0] ?? 'test';
  const all = `Dir['${folder}/**/{test,spec,test_*,spec_*,*_test,*_spec}.rb'].sort`;
  return `${exec}ruby -Ilib -I${folder} -e "${all}.each { |file| require File.expand_path(file) }" -- -v`;
}
