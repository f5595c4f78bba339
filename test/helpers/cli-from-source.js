// The command without a build. `npm run coverage` runs this, so that end-to-end tests count towards src.
import { register } from 'tsx/esm/api';
import { readJson, ROOT } from './files.js';

register();
globalThis.BUILT_VERSION = readJson(ROOT, 'package.json').version;
await import('../../src/cli.js');
