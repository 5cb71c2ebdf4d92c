// Times the peers in Firefox, then glesium with the browser closed. Start it through `run`.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";

import { withFirefox } from "./firefox.js";
import { PEERS } from "./page/peers.js";
import { exactProduct, measureFault, relativeError, uniformMatrix } from "./reference.js";
import { PageServer } from "./server.js";
import { allRows, didTheWork, targetsTable, timesTable } from "./table.js";

/** @typedef {import("./table.js").Row} Row */

/** @param {string} text */
function parseCount(text) {
  const count = Number(text);
  if (!Number.isInteger(count) || count < 1 || count > 4096) {
    throw new Error(`expected a whole number from 1 to 4096, not "${text}"`);
  }
  return count;
}

/** @param {number[]} values */
function median(values) {
  const sorted = [...values].sort((x, y) => x - y);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/**
 * @param {PageServer} server
 * @param {number[]} sizes
 * @param {number} runs
 * @returns {Promise<Row[]>}
 */
async function timePeers(server, sizes, runs) {
  const versions = JSON.parse(readFileSync(new URL("package.json", import.meta.url), "utf8")).dependencies;
  const rows = [];
  for (const size of sizes) {
    const [a, b] = [uniformMatrix(size, 12345), uniformMatrix(size, 67890)];
    const exact = exactProduct(size, a, b);
    for (const [peerIndex, peer] of PEERS.entries()) {
      console.error(`Timing ${peer.name} at ${size}²`);
      const { times, renderer, product } = await server.run({ order: { peerIndex, size, runs }, a, b });
      const name = `${peer.name} ${versions[peer.packageName]}`;
      const fault = peer.faultFactor ? measureFault(product, exact, peer.faultFactor) : undefined;
      rows.push({ name, size, milliseconds: median(times), error: relativeError(product, exact), fault, renderer });
    }
  }
  return rows;
}

/**
 * @param {string} command
 * @param {string[]} words
 */
function askGlesium(command, ...words) {
  const stdout = execFileSync(command, [...words, "--json"], { stdio: ["ignore", "pipe", "inherit"] });
  return JSON.parse(stdout.toString());
}

/**
 * The flags that put glesium on the peers' software renderer, though it would prefer a GPU.
 * @param {string} command
 */
function softwareFlags(command) {
  /** @type {{index: number, software: boolean}[]} */
  const adapters = askGlesium(command, "info").adapters;
  const software = adapters.find((adapter) => adapter.software);
  return software ? ["--adapter", String(software.index)] : [];
}

/**
 * @param {string} command
 * @param {string} name
 * @param {string[]} flags
 * @param {number} size
 * @returns {Row}
 */
function timeGlesium(command, name, flags, size) {
  console.error(`Timing ${name} at ${size}²`);
  const report = askGlesium(command, "bench", "matmul", "--size", String(size), "--no-baselines", ...flags);
  return {
    name,
    size,
    milliseconds: report.end_to_end_ms,
    residentMilliseconds: report.resident_ms,
    error: report.error,
    renderer: askGlesium(command, "info", ...flags).renderer,
  };
}

async function main() {
  const { values } = parseArgs({
    options: {
      glesium: { type: "string", default: "glesium" },
      sizes: { type: "string", default: "512,1024" },
      runs: { type: "string", default: "5" },
    },
  });
  const sizes = values.sizes.split(",").map(parseCount);
  const runs = parseCount(values.runs);
  const onSoftware = softwareFlags(values.glesium);

  const server = new PageServer();
  const port = await server.listen();
  const peerRows = await withFirefox(port, () => timePeers(server, sizes, runs)).finally(() => server.close());
  const comparisons = sizes.map((size) => ({
    peers: peerRows.filter((row) => row.size === size),
    glesium: timeGlesium(values.glesium, "glesium", onSoftware, size),
    cpu: timeGlesium(values.glesium, "optimised CPU", ["--backend", "cpu"], size),
  }));

  const browser = execFileSync("firefox-esr", ["--version"]).toString().trim();
  console.log(`${timesTable(comparisons)}\n\n${targetsTable(comparisons)}\n`);
  console.log(`The peers ran in ${browser}, warm; each time is the median of ${runs} runs.`);
  console.log("The error is the relative Frobenius error against f64, on uniform(-1, 1) input.");

  const wrong = comparisons.flatMap(allRows).find((row) => !didTheWork(row));
  if (wrong) {
    throw new Error(`${wrong.name} gave a wrong product at ${wrong.size}²`);
  }
  const onGl = comparisons.flatMap(({ peers, glesium }) => [glesium, ...peers]);
  const stray = onGl.find((row) => !row.renderer.includes("llvmpipe"));
  if (stray) {
    throw new Error(`${stray.name} ran on ${stray.renderer}, not on llvmpipe, so the times do not compare`);
  }
}

await main().catch((error) => {
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
});
