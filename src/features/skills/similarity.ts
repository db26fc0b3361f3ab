// How alike two texts are: for finding skills, and for refusing to learn the same thing twice.
import type { Skill } from "./loader.ts";

/** Scripts without spaces count each character as a word. */
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{N}])+/gu;
const NEAR_COPY = 0.75;
const NEAR_COPY_WITH_LIKE_NAME = 0.55;
const SHORTEST_SENTENCE_WORDS = 3;

/** Without case, accents or common English endings. */
const wordsOf = (text: string): string[] =>
  (text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().match(WORD) ?? []).map((word) =>
    word.replace(/(?<=...)(ing|ed|es|e|s)$/, ""),
  );

/** Best first. A rare word counts for more than a common one, and a word in the name for more than one elsewhere. */
export function search<Entry extends Pick<Skill, "name" | "description" | "tags">>(
  skills: Entry[],
  query: string,
  weightOf: (skill: Entry) => number = () => 1,
): Entry[] {
  const entries = skills.map((skill) => ({
    skill,
    name: new Set(wordsOf(skill.name)),
    words: new Set(wordsOf([skill.name, skill.description, ...skill.tags].join(" "))),
    score: 0,
  }));
  for (const word of new Set(wordsOf(query))) {
    const hits = entries.filter(({ words }) => words.has(word));
    for (const hit of hits) hit.score += Math.log(1 + entries.length / hits.length) * (hit.name.has(word) ? 2 : 1);
  }
  return entries
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score * weightOf(b.skill) - a.score * weightOf(a.skill))
    .map(({ skill }) => skill);
}

/** One has all the words of the other, as `weekly-billing-total` has of `billing-weekly`. A single word says too little. */
export function isLikeName(a: string, b: string): boolean {
  const [fewer = [], more = []] = [wordsOf(a), wordsOf(b)].sort((x, y) => x.length - y.length);
  return fewer.length >= Math.min(2, more.length) && fewer.every((word) => more.includes(word));
}

export interface NamedText {
  name: string;
  text: string;
}

export function nearCopyOf<Other extends NamedText>(draft: NamedText, others: Other[]): Other | undefined {
  const nameKey = ({ name }: NamedText): string => wordsOf(name).sort().join();
  const own = phrasesOf(draft.text);
  return others.find((other) => {
    const theirs = phrasesOf(other.text);
    const likeness = (2 * [...own].filter((phrase) => theirs.has(phrase)).length) / (own.size + theirs.size);
    return likeness >= (nameKey(other) === nameKey(draft) ? NEAR_COPY_WITH_LIKE_NAME : NEAR_COPY);
  });
}

/** Each word, and each pair of neighbours. */
function phrasesOf(text: string): Set<string> {
  const words = wordsOf(text);
  return new Set([...words, ...words.slice(1).map((word, index) => `${words[index]} ${word}`)]);
}

/** A sentence that was there already, if at least half of what the edit adds is such. */
export function repeatedBy(before: string, after: string): string | undefined {
  const old = sentencesOf(before).map(({ key }) => key);
  const unmatched = [...old];
  const added = sentencesOf(after).filter(({ key }) => {
    const index = unmatched.indexOf(key);
    if (index >= 0) unmatched.splice(index, 1);
    return index < 0;
  });
  const repeated = added.filter(({ key }) => old.includes(key));
  return repeated.length * 2 >= added.length ? repeated[0]?.sentence : undefined;
}

const sentencesOf = (text: string): { sentence: string; key: string }[] =>
  text
    .split(/\n|(?<=[.!?]) +|(?<=[。！？])/)
    .map((sentence) => ({ sentence: sentence.trim(), words: wordsOf(sentence) }))
    .filter(({ words }) => words.length >= SHORTEST_SENTENCE_WORDS)
    .map(({ sentence, words }) => ({ sentence, key: words.join(" ") }));
