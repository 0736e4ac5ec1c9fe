import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { type Config, DEFAULT_CONFIG } from "../model/settings.js";
import { cached } from "../workspace/cache.js";
import { parentInProject } from "../workspace/monorepo.js";
import { realPath, relativePath } from "../workspace/paths.js";
import { excludedBy } from "../workspace/select.js";
import { readJsonText } from "./json-file.js";
import { parseConfig } from "./parse-config.js";

const CONFIG_FILE = "toolstrict.config.json";

export interface LoadedConfig {
  config: Config;
  /** Reads each config file's `exclude` relative to that file. */
  isExcluded(file: string): boolean;
}

const DEFAULTS: LoadedConfig = { config: DEFAULT_CONFIG, isExcluded: () => false };

/**
 * Gives the config of a package's folder: every config file from the repository's root down to it, the nearest
 * on top. A `named` file stands in for them all.
 */
export function createConfigLoader(cwd: string, named?: string): (folder: string) => LoadedConfig {
  if (named !== undefined) {
    const only = addLayer(DEFAULTS, resolve(cwd, named), cwd);
    return () => only;
  }
  const cache = new Map<string, LoadedConfig>();
  const load = (folder: string): LoadedConfig =>
    cached(cache, folder, () => {
      const parent = parentInProject(folder);
      const outer = parent === undefined ? DEFAULTS : load(parent);
      const file = join(folder, CONFIG_FILE);
      return existsSync(file) ? addLayer(outer, file, cwd) : outer;
    });
  return load;
}

function addLayer({ config, isExcluded }: LoadedConfig, file: string, cwd: string): LoadedConfig {
  const name = relativePath(cwd, file);
  const layer = parseConfig(readJsonText(file, name), name);
  const { ids = [], open = [], exclude = [] } = layer;
  const isExcludedHere = excludedBy(realPath(dirname(file)), exclude);
  return {
    config: {
      enforce: layer.enforce ?? config.enforce,
      ids: [...config.ids, ...ids],
      open: [...config.open, ...open],
      clients: { ...config.clients, ...layer.clients },
      advertise: layer.advertise ?? config.advertise,
      maxStringLength: layer.maxStringLength ?? config.maxStringLength,
      rules: { ...config.rules, ...layer.rules },
      exclude: [...config.exclude, ...exclude],
    },
    isExcluded: (path) => isExcluded(path) || isExcludedHere(path),
  };
}
