// Keeps dist in step with src for the end-to-end tests. It compiles in place, and only after a change.
import { execFileSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './files.js';

const modifiedAt = (path) => statSync(join(ROOT, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
const node = (...args) => execFileSync(process.execPath, args, { cwd: ROOT, stdio: ['ignore', 2, 2] });

/** Folders count as inputs too: removing a file changes only its folder's time. */
function isStale(output) {
  const inputs = ['src', 'scripts'].flatMap((folder) => [
    folder,
    ...readdirSync(join(ROOT, folder), { recursive: true }).map((path) => join(folder, path)),
  ]);
  const builtAt = modifiedAt(output);
  return [...inputs, 'package.json', 'package-lock.json', 'tsconfig.json'].some((path) => modifiedAt(path) > builtAt);
}

/** Bundling takes about a second, and needs no compiler run. The shim is the last file that it writes. */
export function updateCommands() {
  if (isStale('dist/shim.js')) node('scripts/bundle.js');
}

/** The library and its declarations. Types are left to `npm run typecheck`, so that a type error stops no test. */
export function updateLibrary() {
  if (!isStale('dist/index.js')) return updateCommands();
  node('node_modules/typescript/bin/tsc', '--noCheck');
  // The compiler has just overwritten the bundled commands.
  node('scripts/bundle.js');
}
