// Bundles the commands over tsc's output, and compiles them for this Node. The library is left as tsc wrote it.
import { chmodSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { BYTECODE_FILE, compileCommands, SCRIPT_FILE } from '../dist/commands/compiled.js';
import { bundle, bundleAlone, licencesOf } from './bundling.js';

const { metafile, outputFiles } = await bundle('src/commands/main.ts', {
  // It has a native cipher beside it.
  external: ['ssh2'],
});
mkdirSync(dirname(SCRIPT_FILE));
writeFileSync(SCRIPT_FILE, `(function (require, $self, module) {\n${outputFiles[0].text}return module.exports;\n});\n`);
writeFileSync(join(dirname(SCRIPT_FILE), 'LICENSES.txt'), licencesOf(metafile));
chmodSync('dist/cli.js', 0o755);

// V8 would put off compiling each function until its first call. It takes bytecode only under the flags that it was
// saved with, so those are set back first.
setFlagsFromString('--no-lazy');
const script = compileCommands();
setFlagsFromString('--lazy');
writeFileSync(BYTECODE_FILE, script.createCachedData());

for (const file of ['shim.js', 'standalone.js', 'standalone.d.ts']) rmSync(`dist/${file}`);
await bundleAlone('src/shim.ts', 'dist/shim.js');
