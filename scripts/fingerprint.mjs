// Fingerprints the built code that computes a TypeScript track's result. A result is cached under that code's digest,
// so a fingerprint ignores what cannot change one: paths, the order of imports, comments and white space.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { transformSync } from 'esbuild';

const KIT = 'tracks/kit/index.js';
const RUNNER = ['wasm', 'tensorflow', 'webgpu', 'replicas'].map((name) => `agent/runners/tfjs/${name}.js`);
const KERNELS = 'agent/runners/tfjs/simd/kernels.wasm';

/** Imported by that code, but they compute no part of a result. */
const LEFT_OUT = [
  'agent/core/backend-protocol.js',
  'shared/model/limits.js',
  'shared/node/installation.js',
  'shared/util/errors.js',
  'shared/util/suggest.js',
];

/** These are loaded by `require`, so no import names them. */
const REQUIRED = ['@tensorflow/tfjs-core', '@tensorflow/tfjs-backend-wasm', 'iconv-lite', 'jschardet'];

/**
 * From a fingerprint to the digest under which 0.1.0 cached the same results. After an edit that cannot change any
 * result, put the new fingerprints here. After one that can, delete the rows that no longer match.
 */
const RELEASED = {
  // the kit
  '262a2d0a4002836d5691a86f3e096bd042eaf84cf351c06a9ca5fa9330b7f84d':
    'ebdcc48d83d3565ee9f443380f26d9439f4a064b3bb1e27d122c99d840eb9d12',
  // bloch_gauge_pde
  '46d362da8c996c24ffee418d342c2726ebe3ee16b01c2d3528dcd50e49f1e664':
    '244297e9dfe6437f0e15c7cce7a859cec44135d7eadda9b51e19dc00a9f29124',
  // kpz_field_forecast
  '31f96a9780261653da5e16b3cfb5ae109f7264fba94e3ddd2bf7d0ed0e213cf5':
    '506539fdbda17c701c57e8c48a6cc5f999526d2597d05acee447a5f1e3588580',
  // quadratic_context_multitoken
  '06f44858e9f1967f9796c125654f34bf5ad84ec34e7158dc68c774d40f7a7b75':
    '885172ca673ccc9a8edeed06394dabb5d84617cf7e4b16270f70b6d591ce93e8',
  // sequence
  febe616a37fb4bdf0a468c69b5dc3e28efc88af53410acf537bca53ce9468100:
    '6183f7afddd4c7cde37b789ba185b2192517352b172865702df8b38ff4a461af',
  // stochastic_expectation
  '814c66c9f9b663afc1261604d5c7ff954040034cf6500cda04701175a158c801':
    '1cbd410ffd53848d6136409b1e3310e6569111d73767569acbf90d093a6ce0da',
};

/** In minified code: a static import or re-export with its bindings, or a dynamic import. */
const IMPORT = /\b(import|export)([\w$\s{},*]*?from)?"([^"]+)";|\bimport\("([^"]+)"\)/g;

const hash = (data) => createHash('sha256').update(data).digest('hex');

const isOwn = (specifier) => /^[.#]/.test(specifier);

/** A module's code without its imports, and those as pairs of a binding and where it comes from. */
function readModule(dist, file) {
  const options = { minifyWhitespace: true, legalComments: 'none' };
  const { code } = transformSync(readFileSync(join(dist, file), 'utf8'), options);
  const imports = [];
  let dynamic = 0;
  const body = code.replace(IMPORT, (_, verb, clause = '', from, lazy) => {
    const specifier = from ?? lazy;
    const path = specifier.startsWith('#') ? `${specifier.slice(1)}.js` : join(dirname(file), specifier);
    const source = isOwn(specifier) ? { file: join(path) } : { library: specifier };
    const bindings = lazy ? [dynamic++] : (clause.replace(/from$/, '').match(/[^{},]+/g) ?? ['']);
    if (!LEFT_OUT.some((each) => join(each) === source.file))
      imports.push(...bindings.map((binding) => ({ ...source, binding: `${verb} ${binding}` })));
    return lazy ? 'import()' : '';
  });
  return { body: hash(body.trim()), imports };
}

/** Gives the fingerprint of any entry files under `dist`, with all that they import. */
export function fingerprinter(dist, versions) {
  const modules = new Map();
  const moduleAt = (file) => modules.get(file) ?? modules.set(file, readModule(dist, file)).get(file);
  const versioned = (library) => `${library} ${versions[/^(@[^/]+\/)?[^/]+/.exec(library)[0]] ?? ''}`;
  return (entries) => {
    const reached = new Set(entries.map((entry) => join(entry)));
    const parts = REQUIRED.map(versioned);
    for (const path of reached) {
      const { body, imports } = moduleAt(path);
      for (const { file } of imports) if (file) reached.add(file);
      // A module is known by its code, so that taking the same name from another module counts as a change.
      const links = imports.map(
        ({ binding, file, library }) => `${binding} ${file ? moduleAt(file).body : versioned(library)}`,
      );
      parts.push([body, ...links.sort()].join());
    }
    return hash(parts.sort().join('\n'));
  };
}

/** The digest of the kit, which a user's track runs on, and that of each built-in track. */
export function kitDigests(dist, versions) {
  const fingerprintOf = fingerprinter(dist, versions);
  const kernels = hash(readFileSync(join(dist, KERNELS)));
  const digestOf = (entry) => {
    const fingerprint = hash(kernels + fingerprintOf([entry, ...RUNNER]));
    return RELEASED[fingerprint] ?? fingerprint;
  };
  const tracks = readdirSync(join(dist, 'tracks'))
    .filter((file) => file.endsWith('.js') && file !== 'index.js')
    .sort()
    .map((file) => [basename(file, '.js'), digestOf(`tracks/${file}`)]);
  return { kit: digestOf(KIT), tracks: Object.fromEntries(tracks) };
}
