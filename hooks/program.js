// How the module runs gate. `gate register` writes its own version of this file, which names the binary.

/** @type {(pluginRoot: string) => string[]} */
export const hookCommand = (pluginRoot) => [`${pluginRoot}/hooks/launch.sh`]
