// `analyze` and `logs --grep` on a gigabyte of made-up logs, each against one grep.
import { spawnSync } from 'node:child_process';
import { CLI } from '../test/helpers/cli.js';
import { temporaryFolder, writeFiles } from '../test/helpers/files.js';
import { logText } from './log-text.js';
import { describe, measure, race, runCases } from './measure.js';

const ANALYZE = { args: ['analyze'], grepArgs: ['-rciE', 'error|fail|panic|denied|refused|timeout'] };
const SEARCH = { args: ['logs', '--grep', 'needle|haystack'], grepArgs: ['-rnE', 'needle|haystack'] };

const scan =
  ({ args, grepArgs }, noisyShare) =>
  async (t) => {
    const [dir, text] = [temporaryFolder(t), logText(32e6, noisyShare)];
    for (let node = 0; node < 16; node++)
      writeFiles(dir, { [`${node}/kubelet.log`]: text, [`${node}/journal.log`]: text });
    const grep = () => {
      const started = performance.now();
      spawnSync('grep', [...grepArgs, dir], {
        env: { ...process.env, LC_ALL: 'C' },
      });
      return { seconds: (performance.now() - started) / 1000 };
    };
    const [ours, theirs] = await race([() => measure([CLI, ...args, dir]), grep]);
    return `${describe(ours)}; grep ${theirs.seconds.toFixed(2)} s`;
  };

await runCases({
  'one line in 100 is an error': scan(ANALYZE, 0.01),
  'every other line is an error': scan(ANALYZE, 0.5),
  'a search for two words': scan(SEARCH, 0.01),
});
