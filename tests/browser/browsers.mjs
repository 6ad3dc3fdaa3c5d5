// Starts Chromium or a stock Firefox, with nothing running in the background and no name that resolves.

import { createRequire } from "node:module";
import { basename } from "node:path";

const { chromium, firefox } = createRequire(new URL("../../.tools/", import.meta.url))("playwright-core");

const CHROMIUM_FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-breakpad",
  "--disable-domain-reliability",
  "--no-pings",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

const FIREFOX_PREFERENCES = {
  "app.normandy.enabled": false,
  "app.update.disabledForTesting": true,
  "datareporting.healthreport.uploadEnabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "extensions.update.enabled": false,
  "media.gmp-manager.updateEnabled": false,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "network.dns.disabled": true,
  "network.proxy.type": 0,
  "toolkit.telemetry.enabled": false,
};

export function launch(executablePath) {
  // This channel speaks WebDriver BiDi. The usual one needs Playwright's own build of Firefox.
  return basename(executablePath).startsWith("firefox")
    ? firefox.launch({ executablePath, channel: "moz-firefox", firefoxUserPrefs: FIREFOX_PREFERENCES })
    : chromium.launch({ executablePath, args: CHROMIUM_FLAGS });
}
