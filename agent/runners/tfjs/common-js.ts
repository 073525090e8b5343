// Loads an installed backend's CommonJS files with some of their imports replaced. That is how they come to share
// this copy of tfjs-core with the tracks, although they lie in another folder with no node_modules.
import { readFileSync } from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import { compileFunction } from 'node:vm';

/** Returns a `require` for absolute paths. `replaced` is keyed by a module's name as the files spell it. */
export function commonJsLoader(replaced: Record<string, unknown>): <Exports>(file: string) => Exports {
  const modules = new Map<string, { exports: unknown }>();

  return function load<Exports>(filename: string): Exports {
    let module = modules.get(filename);
    if (!module) {
      module = { exports: {} };
      modules.set(filename, module);
      const stock = createRequire(filename);
      const require = (name: string): unknown => {
        if (Object.hasOwn(replaced, name)) return replaced[name];
        return isBuiltin(name) ? stock(name) : load(stock.resolve(name));
      };
      const run = compileFunction(readFileSync(filename, 'utf8'), ['exports', 'require', 'module'], {
        filename,
      });
      run.call(module.exports, module.exports, require, module);
    }
    return module.exports as Exports;
  };
}
