// A Firefox with a throwaway profile that talks to the page's server and nothing else.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

const FOR_MEASURING = {
  "webgl.force-enabled": true,
  "webgl.sanitize-unmasked-renderer": false,
  "privacy.reduceTimerPrecision": false,
  "dom.max_script_run_time": 0,
  "browser.aboutwelcome.enabled": false,
  "browser.preonboarding.enabled": false,
  "browser.shell.checkDefaultBrowser": false,
  "browser.startup.homepage_override.mstone": "ignore",
};

const NO_BACKGROUND_TRAFFIC = {
  "app.normandy.enabled": false,
  "app.shield.optoutstudies.enabled": false,
  "app.update.auto": false,
  "app.update.disabledForTesting": true,
  "browser.newtab.preload": false,
  "browser.newtabpage.enabled": false,
  "browser.newtabpage.activity-stream.showSponsoredTopSites": false,
  "browser.region.network.url": "",
  "browser.region.update.enabled": false,
  "browser.safebrowsing.blockedURIs.enabled": false,
  "browser.safebrowsing.downloads.enabled": false,
  "browser.safebrowsing.malware.enabled": false,
  "browser.safebrowsing.phishing.enabled": false,
  "browser.safebrowsing.provider.mozilla.updateURL": "",
  "browser.search.update": false,
  "browser.topsites.contile.enabled": false,
  "datareporting.healthreport.uploadEnabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "datareporting.usage.uploadEnabled": false,
  "dom.push.connection.enabled": false,
  "extensions.blocklist.enabled": false,
  "extensions.getAddons.cache.enabled": false,
  "extensions.systemAddon.update.enabled": false,
  "extensions.update.enabled": false,
  "media.gmp-manager.updateEnabled": false,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "network.dns.disablePrefetch": true,
  "network.trr.mode": 5,
  "services.settings.server": "data:,#remote-settings-dummy/v1",
  "telemetry.fog.test.localhost_port": -1,
  "toolkit.telemetry.enabled": false,
  "toolkit.telemetry.unified": false,
};

/**
 * Sends whatever a later Firefox adds to the page's own server, which forwards nothing.
 * @param {number} port
 */
function deadEndProxy(port) {
  return {
    "network.dns.disabled": true,
    "network.proxy.type": 1,
    "network.proxy.http": "127.0.0.1",
    "network.proxy.http_port": port,
    "network.proxy.ssl": "127.0.0.1",
    "network.proxy.ssl_port": port,
    "network.proxy.allow_bypass": false,
    "network.proxy.failover_direct": false,
  };
}

/**
 * Keeps the page open in Firefox while `work` runs.
 * @template T
 * @param {number} port
 * @param {() => Promise<T>} work
 * @returns {Promise<T>}
 */
export async function withFirefox(port, work) {
  const profile = await mkdtemp(join(tmpdir(), "glesium-peers-"));
  const preferences = Object.entries({ ...FOR_MEASURING, ...NO_BACKGROUND_TRAFFIC, ...deadEndProxy(port) });
  const lines = preferences.map(([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});\n`);
  await writeFile(join(profile, "user.js"), lines.join(""));

  const firefox = spawn("firefox-esr", ["--no-remote", "--profile", profile, `http://127.0.0.1:${port}/`], {
    env: {
      ...process.env,
      HOME: profile,
      MOZ_CRASHREPORTER_DISABLE: "1",
      MOZ_ENABLE_WAYLAND: "0",
      // A release build ignores services.settings.server without this.
      MOZ_REMOTE_SETTINGS_DEVTOOLS: "1",
    },
    stdio: ["ignore", "ignore", "pipe"],
  });
  let messages = "";
  firefox.stderr.on("data", (text) => (messages += text));
  const exited = once(firefox, "exit");
  const endedEarly = exited.then(() => Promise.reject(new Error(`Firefox ended early:\n${messages}`)));
  try {
    return await Promise.race([work(), endedEarly]);
  } finally {
    firefox.kill();
    await exited.catch(() => {});
    await rm(profile, { recursive: true, force: true, maxRetries: 10 });
  }
}
