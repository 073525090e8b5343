// Installs and builds whatever is missing or stale, so that a fresh clone needs nothing but Node.
// With --installed, npm has just installed and only the build is left. It prints nothing on stdout.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const FOLDERS = ['agent', 'coordinator', 'deploy', 'shared', 'tracks'];
const WEB = join('coordinator', 'console', 'web');

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

function run(program, args, options) {
  const { status, error } = spawnSync(program, args, { stdio: ['ignore', 2, 2], ...options });
  if (status === 0) return;
  console.error(`"${[program, ...args].join(' ')}" failed${error ? `: ${error.message}` : ''}.`);
  process.exit(1);
}

/** Does the work unless the stamp shows that it was done for these very files. */
function unlessCurrent(stamp, files, work) {
  const hash = createHash('sha256');
  for (const file of files) hash.update(file).update(readFileSync(file));
  const digest = hash.digest('hex');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === digest) return;
  work();
  writeFileSync(stamp, digest);
}

/** The files that the coordinator serves to a browser. */
function bundleConsole() {
  // Not imported above, since it may only just have been installed.
  createRequire(import.meta.url)('esbuild').buildSync({
    entryPoints: [
      { in: join(WEB, 'main.tsx'), out: 'console' },
      ...['console.css', 'index.html', 'icon.svg'].map((file) => ({
        in: join(WEB, file),
        out: file.split('.')[0],
      })),
    ],
    outdir: join('dist', WEB, 'assets'),
    loader: { '.html': 'copy', '.svg': 'copy' },
    tsconfig: join(WEB, 'tsconfig.json'),
    conditions: ['pairgrid-source'],
    target: 'es2023',
    bundle: true,
    minify: true,
  });
}

unlessCurrent('node_modules/.pairgrid-stamp', ['package-lock.json'].filter(existsSync), () => {
  if (process.argv.includes('--installed')) return;
  console.error('Installing dependencies...');
  run('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'], {
    shell: process.platform === 'win32',
  });
});

const sources = FOLDERS.flatMap((folder) =>
  readdirSync(folder, { recursive: true }).map((file) => join(folder, file)),
)
  .filter((file) => /\.(tsx?|py|css|html|svg)$/.test(file) && !file.endsWith('.test.ts'))
  .sort();

unlessCurrent('dist/.stamp', [...sources, 'package.json', 'tsconfig.json'], () => {
  console.error('Building...');
  rmSync('dist', { recursive: true, force: true });
  run(process.execPath, ['node_modules/typescript/bin/tsc']);
  for (const file of sources.filter((source) => /\.(py|css)$/.test(source) && !source.startsWith(WEB)))
    cpSync(file, join('dist', file));
  bundleConsole();
  chmodSync('dist/deploy/cli/main.js', 0o755);
});
