// What the builds of the commands share.
import { build } from 'esbuild';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';

const PACKAGE = JSON.parse(readFileSync('package.json', 'utf8'));

const FOR_NODE = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  metafile: true,
  legalComments: 'none',
  write: false,
};

/**
 * The body of a function that is given `require`, and its own path as `$self`. What is imported late is still run late.
 * Wrap it with `(function`: V8 would parse the body of an arrow twice.
 */
export async function bundle(entry, options) {
  const thread = await build({ ...FOR_NODE, entryPoints: ['src/analyze/scan/scan-thread.ts'] });
  return build({
    ...FOR_NODE,
    entryPoints: [entry],
    format: 'cjs',
    minifyWhitespace: true,
    // Node prints the whole line on which an uncaught error was thrown.
    lineLimit: 200,
    supported: { 'dynamic-import': false },
    define: {
      BUILT_VERSION: JSON.stringify(PACKAGE.version),
      BUILT_SCAN_THREAD: JSON.stringify(thread.outputFiles[0].text),
      'import.meta.url': '$self',
      __dirname: '"/"',
      __filename: '$self',
    },
    ...options,
  });
}

/** Packages try for these and do without. A copy of ours must not take them from whatever folder it lies in. */
const withoutOptionalModules = {
  name: 'without optional modules',
  setup(builder) {
    const filter = /\.node$|^(cpu-features|bufferutil|utf-8-validate|supports-color)$/;
    builder.onResolve({ filter }, ({ path }) => ({ path, namespace: 'absent' }));
    builder.onLoad({ filter: /./, namespace: 'absent' }, () => ({
      contents: "module.exports = undefined; throw new Error('not in this build');",
    }));
  },
};

/**
 * One file with all that it needs, and their licences. Node takes it for an ES module inside this package, and for
 * CommonJS once it is copied elsewhere, so it uses the syntax of neither.
 */
export async function bundleAlone(entry, outfile) {
  const { metafile, outputFiles } = await bundle(entry, { plugins: [withoutOptionalModules] });
  const [, shebang = '', code] = /^(#!.*\n)?([^]*)/.exec(outputFiles[0].text);
  const self = `process.getBuiltinModule('node:fs').realpathSync(process.getBuiltinModule('node:sea').isSea() ? process.execPath : process.argv[1])`;
  const program = `(function (require, $self) {\n${code}})(process.getBuiltinModule('node:module').createRequire(${self}), ${self});`;
  writeFileSync(outfile, `${shebang}${program}\n${licencesOf(metafile).replace(/^/gm, '// ')}\n`, { mode: 0o755 });
}

export function licencesOf(metafile) {
  const folders = Object.keys(metafile.inputs).flatMap(
    (path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/g) ?? [],
  );
  const texts = [...new Set(folders)].map((folder) => {
    const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    const { name, license, author } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
    return `${name}\n\n${file ? readFileSync(`${folder}/${file}`, 'utf8') : `${license}, by ${author?.name ?? author}`}`;
  });
  return texts.join('\n\n');
}
