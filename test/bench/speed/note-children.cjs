// Loaded into a profiled process. Notes when each of its child processes began and ended.
const { ChildProcess } = require('node:child_process');
const { writeFileSync } = require('node:fs');

const children = [];
const { spawn } = ChildProcess.prototype;
ChildProcess.prototype.spawn = function (options) {
  const child = { args: options.args, from: performance.now() };
  children.push(child);
  this.once('exit', () => (child.to = performance.now()));
  return spawn.call(this, options);
};

process.on('exit', () => {
  writeFileSync(process.env.BENCH_CHILDREN_FILE, JSON.stringify({ children, ms: performance.now() }));
});
