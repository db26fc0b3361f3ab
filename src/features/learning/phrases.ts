// What people say when they correct an answer or want something kept.

import { definePhrases } from "../../base/phrases.ts";

/** A few are of languages that have no message files. */
export const phrases = definePhrases("learning", "part", {
  asksToRemember: [
    /(?<!(?:\b(?:do|did) you|\bI|n't|not) )\bremember (?:this|these|how|that for|it for)\b/,
    /(?:^|[.!]\s+|\bplease )(?:remember(?: that\b|[:,])|(?:don't|do not) forget (?:this|that)\b|(?:keep|bear) in mind\b)/,
    /\b(?:save|keep|make|turn) (?:this|that|it) (?:as |into )?a skill\b/,
    /기억해 ?[둬줘]|\bmerk dir\b|\brecuerda esto\b|\bretiens (?:ça|cela|ceci)|запомни/,
  ],
  corrects: [
    /\bthat(?:'s| is| was) (?:wrong|incorrect|not (?:right|correct|what|how))\b|\bnot what I (?:asked|meant|wanted)\b/,
    /\b(?:you (?:should(?:n't)? have|forgot|missed|got \w+ wrong)|I told you|next time|from now on)\b/,
    /틀렸|das ist falsch|está mal|c'est faux|неправильно/,
  ],
  // These correct only when they follow work. In plain talk they are just talk.
  mayCorrect: [
    /^(?:no|nope)(?:[,.!:]| [-–—]) (?!thank|problem|worries|need|that's (?:all|it|fine))|^(?:wrong|actually|correction)\b/,
    /\binstead\b|\b(?:always|never|don't|do not) (?:use|run|put|include|add)\b/,
  ],
  // Things to do in order, rather than a fact.
  givesSteps: [/\b(?:then|afterwards|steps?|procedure)\b|→|->|&&|(?:^|\s)\(?2[.)]\s/],
});
