// Writes dist/kops-gce-dump: a copy of this Node, with the commands inside it.
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { inject } from 'postject';
import { bundleAlone } from './bundling.js';

if (process.platform !== 'linux' || String(process.config.variables.node_shared) === 'true') {
  console.error(
    'This needs Linux, and a Node that is one file with no libnode beside it, as those from nodejs.org are.',
  );
  process.exit(1);
}

mkdirSync('dist', { recursive: true });
const work = mkdtempSync('dist/.standalone-');
const [main, output, config, program] = ['main.js', 'blob', 'config.json', 'program'].map((name) => `${work}/${name}`);
try {
  await bundleAlone('src/standalone.ts', main);
  const settings = { main: 'main.js', output: 'blob', disableExperimentalSEAWarning: true };
  writeFileSync(config, JSON.stringify(settings));
  execFileSync(process.execPath, ['--experimental-sea-config', 'config.json'], { cwd: work, stdio: 'pipe' });
  copyFileSync(process.execPath, program);
  await inject(program, 'NODE_SEA_BLOB', readFileSync(output), {
    sentinelFuse: 'NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2',
  });
  renameSync(program, 'dist/kops-gce-dump');
  console.log('Wrote dist/kops-gce-dump. Any warnings above about section names are harmless.');
} finally {
  rmSync(work, { recursive: true, force: true });
}
