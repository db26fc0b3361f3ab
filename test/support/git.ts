/** Sends git to a folder that is not there, so that no home ever calls the default repository of skills. */
export const WITHOUT_GITHUB = {
  GIT_CONFIG_COUNT: "1",
  GIT_CONFIG_KEY_0: "url.file:///no-github/.insteadOf",
  GIT_CONFIG_VALUE_0: "https://github.com/",
};
