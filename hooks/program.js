// How the module runs gate. `gate register` writes its own version of this file, which names the binary.

/** @type {(pluginRoot: string) => string[]} */
export const hookCommand = (pluginRoot) => {
  if (pluginRoot.startsWith('/')) return [`${pluginRoot}/hooks/launch.sh`]
  // Windows cannot start a script, and git's shell is seldom on PATH. An alias runs in that shell.
  return ['git', '-c', 'alias.gate-launch=!sh', 'gate-launch', `${pluginRoot.replaceAll('\\', '/')}/hooks/launch.sh`]
}
