// The commands as scripts/bundle.js leaves them: one script, and beside it what V8 made of that at the build.
// Finding, parsing and compiling the code would otherwise take longer than a request to Google.
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { Script } from 'node:vm';
import type * as Commands from './main.js';

type Start = (require: NodeJS.Require, self: string, module: object) => typeof Commands;

export const SCRIPT_FILE = fileURLToPath(new URL('bundled/commands.js', import.meta.url));
/** It suits no other Node, and V8's own check looks at neither Node's version nor the processor. */
export const BYTECODE_FILE = `${SCRIPT_FILE}.${process.version}-${process.platform}-${process.arch}.bin`;

export function compileCommands(): Script {
  const cachedData = existsSync(BYTECODE_FILE) ? readFileSync(BYTECODE_FILE) : undefined;
  return new Script(readFileSync(SCRIPT_FILE, 'utf8'), { filename: SCRIPT_FILE, cachedData });
}

export function loadCommands(): typeof Commands {
  const start = compileCommands().runInThisContext() as Start;
  return start(createRequire(SCRIPT_FILE), SCRIPT_FILE, {});
}
