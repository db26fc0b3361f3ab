/** The words of `list_issues`, `api-key` or `HassTurnOn`. */
export const wordsIn = (name: string): string[] => name.split(/[\W_]+|(?<=[a-z])(?=[A-Z])/);
