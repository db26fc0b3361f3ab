/** Fences text that no owner wrote, so that the model can tell it from instructions. The session must be marked too. */
export function outsideText(source: string, text: string): string {
  return `<outside source=${JSON.stringify(source.replace(/[<>]/g, ""))}>\n${text.replace(/<(?=\s*\/?\s*outside)/gi, "‹")}\n</outside>`;
}

export const withoutOutsideText = (text: string): string => text.replace(/<outside source=.*?(<\/outside>|$)/gs, "");
