import { Option } from 'commander';
import { formatBundle } from '../report/bundle.js';
import { DumpError } from '../support/errors.js';
import { bundleFolder } from './bundle-folder.js';
import { EXIT, type Command } from './command.js';
import { listFlag, TIMEOUT } from './flag-types.js';

export const command: Command<{ out?: string; anonymize?: boolean; alias?: string[] }> = {
  argument: '[DIR]',
  description:
    'Makes one archive to share from a log folder, with its secrets taken out and its analysis put in. The folder is not changed.',
  examples: ['logs --out logs.tar.gz', 'logs --out logs.tar.gz --anonymize --alias acme'],
  flags: {
    Options: [
      new Option('--out <file>', 'the .tar.gz to write (required)'),
      new Option(
        '--anonymize',
        'also give aliases to the project, the cluster, the machines, and public and e-mail addresses',
      ),
      listFlag('--alias', 'more names to give aliases to, such as your company or domain (implies --anonymize)'),
      TIMEOUT,
    ],
  },
  async run({ out = '', anonymize, alias }, [dir], { signal, emit, print, columns, showActivity }) {
    if (!dir)
      throw new DumpError('USAGE', 'No folder was given.', {
        hint: 'Run it as `kops-gce-dump bundle DIR --out FILE.tar.gz`.',
      });
    showActivity(`Redacting and packing ${dir}`);
    const result = await bundleFolder(dir, { out, anonymize, alias, signal });
    await print([formatBundle(result, out, columns.stdout)]);
    for (const message of result.warnings ?? []) emit({ type: 'warning', message });
    return EXIT.ok;
  },
};
