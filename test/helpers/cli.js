import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { updateCommands } from './dist.js';
import { ROOT } from './files.js';
import { ISOLATED_ENV } from './isolate.js';

updateCommands();

export const BUILT_CLI = join(ROOT, 'dist/cli.js');
/** Coverage of the bundle would not map back to src. */
export const CLI = process.env.NODE_V8_COVERAGE ? join(ROOT, 'test/helpers/cli-from-source.js') : BUILT_CLI;

/** Runs a program to its end. The promise carries the process as `child`. */
export function run(program, args, { env, input = '', ...options } = {}) {
  const child = spawn(program, args, {
    env: { ...ISOLATED_ENV, ...env },
    timeout: 90_000,
    killSignal: 'SIGKILL',
    ...options,
  });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'])
    child[name]?.setEncoding('utf8').on('data', (text) => (output[name] += text));
  child.stdin.on('error', () => {}).end(input);
  const result = new Promise((resolve, reject) => {
    child.on('error', reject).on('close', (code, signal) => resolve({ code: code ?? signal, ...output }));
  });
  return Object.assign(result, { child });
}

export const cli = (args, options) => run(process.execPath, [CLI, ...args], options);

export async function succeeds(running) {
  const result = await running;
  assert.equal(result.code, 0, result.stderr);
  return result;
}

/** Exit 1, an empty stdout, and a message with no stack trace. */
export async function refuses(running, ...patterns) {
  const { code, stdout, stderr } = await running;
  assert.deepEqual({ code, stdout }, { code: 1, stdout: '' }, stderr);
  for (const pattern of patterns) assert.match(stderr, pattern);
  assert.doesNotMatch(stderr, /^\s+at |is a bug/m);
  return stderr;
}

export async function until(condition) {
  for (let tries = 0; !(await condition()); tries++) {
    assert.ok(tries < 3000, `never came true: ${condition}`);
    await sleep(20);
  }
}

export function untilGone(pid) {
  return until(() => {
    try {
      return !process.kill(pid, 0);
    } catch {
      return true;
    }
  });
}
