#!/usr/bin/env node
// The `gate` command of the npm package. Hook lines name the native binary, so only a person's commands come this way.
const { spawn } = require('node:child_process')
const { constants } = require('node:os')

const platformPackage = `gate-hooks-${process.platform}-${process.arch}`
const name = process.platform === 'win32' ? 'gate.exe' : 'gate'

// Not 2, which a host reads as "block".
function fail(message) {
  console.error(`gate: ${message}`)
  process.exit(1)
}

function findBinary() {
  try {
    return require.resolve(`${platformPackage}/bin/${name}`)
  } catch {
    fail(
      `${platformPackage} is missing; install gate-hooks again with its optional dependencies, or build it with cargo`,
    )
  }
}

const child = spawn(findBinary(), process.argv.slice(2), { stdio: 'inherit' })
// A terminal sends Ctrl-C to gate too, which counts each one.
process.on('SIGINT', () => {})
for (const signal of ['SIGTERM', 'SIGHUP']) {
  process.on(signal, () => child.kill(signal))
}
child.on('error', (error) => fail(error.message))
child.on('exit', (code, signal) => process.exit(code ?? 128 + constants.signals[signal]))
