/** Where Chromium's own calls are sent, for the door to refuse. They would otherwise look like a page's. */
export const NOWHERE = "nowhere.invalid";

const OWN_SERVICES = ["gaia-url", "gcm-checkin-url", "gcm-registration-url", "gcm-mcs-endpoint"];

export const FLAGS = [
  "--disable-gpu",
  "--disk-cache-size=50000000",
  `--component-updater=url-source=https://${NOWHERE}`,
  ...OWN_SERVICES.map((name) => `--${name}=https://${NOWHERE}`),
];

/** For a new profile. A PDF is downloaded, since its viewer has no text to read, and nothing that is typed is kept. */
export const PREFERENCES = {
  plugins: { always_open_pdf_externally: true },
  credentials_enable_service: false,
  profile: { password_manager_leak_detection: false },
  autofill: { profile_enabled: false, credit_card_enabled: false },
  net: { network_prediction_options: 2 },
  safebrowsing: { enabled: false },
};
