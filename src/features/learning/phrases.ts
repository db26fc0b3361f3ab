// What people say when they correct an answer or want something kept. The text is expected in NFKC.

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"), "i");

export const ASKS_TO_REMEMBER = anyOf(
  /(?<!(?:\b(?:do|did) you|\bI|n't|not) )\bremember (?:this|these|how|that for|it for)\b/,
  /(?:^|[.!]\s+|\bplease )(?:remember(?: that\b|[:,])|(?:don't|do not) forget (?:this|that)\b|(?:keep|bear) in mind\b)/,
  /\b(?:save|keep|make|turn) (?:this|that|it) (?:as |into )?a skill\b/,
  /(?:覚え|おぼえ|記憶し|メモし)(?:ておいて|といて|ておけ|て(?:ください|下さい|ね|ほしい|欲しい|[。!]|$))/,
  /忘れないで|スキル(?:に|として|化)(?:して|保存|登録)/,
  /(?<!(?<![帮幫给給替])我|我[会會已]|我已[经經]|[没沒]|[没沒]有|不用)[记記](?:住|下[来來]|一下)(?!了?[吗嗎没沒么麼])/,
  /[别別]忘[了记記]|不要忘[了记記]|(?:存|做|[变變])[成为為](?:一?[个個])?技能/,
  /기억해 ?[둬줘]|\bmerk dir\b|\brecuerda esto\b|\bretiens (?:ça|cela|ceci)|запомни/,
);

export const CORRECTS = anyOf(
  /\bthat(?:'s| is| was) (?:wrong|incorrect|not (?:right|correct|what|how))\b|\bnot what I (?:asked|meant|wanted)\b/,
  /\b(?:you (?:should(?:n't)? have|forgot|missed|got \w+ wrong)|I told you|next time|from now on)\b/,
  /間違(?:って|えて|い(?:です|だ))(?!い?な[いく]|い?ません|も|い?たら)/,
  /(?:^|[。!]\s*|それは?|いや、?|いえ、?|全然)(?:違う|ちがう|違います|ちがいます)(?:よ|って|んだ|んです|[、。,!\s]|$)/,
  /そうじゃな[いく]|そうでは(?:な[いく]|ありません)|(?:次|次回|今度|これ)からは|次回?から|今後は|と言った(?:はず|でしょ|のに|よね)/,
  /(?<![对對])不[对對](?![外称稱等劲勁])|(?<!不|我|我[搞弄说說记記])[错錯]了|不是[这這那](?:[样樣]|[个個]意思)|不是我[要想说說]/,
  /我(?:不是)?(?:跟你|和你)?[说說][过過]|你(?:忘|漏)了|(?:下次|以[后後]|今[后後]),?(?:[请請要别別都用]|不要|[记記]得)|[从從][现現]在(?:起|[开開]始)/,
  /틀렸|das ist falsch|está mal|c'est faux|неправильно/,
);

/** These correct only when they follow work. In plain talk they are just talk. */
export const MAY_CORRECT = anyOf(
  /^(?:no|nope)(?:[,.!:]| [-–—]) (?!thank|problem|worries|need|that's (?:all|it|fine))|^(?:wrong|actually|correction)\b/,
  /\binstead\b|\b(?:always|never|don't|do not) (?:use|run|put|include|add)\b/,
  /^(?:いや|いいえ|いえ)[、,。\s](?!\s*(?:大丈夫|結構|けっこう|いい|ありがと))|^(?:やっぱり|訂正)|(?:では|じゃ)なく|代わりに|使わないで/,
  /^(?:不|不是|不行)[,。!\s](?!\s*(?:[谢謝]|不?用了|[没沒]事))|^(?:其[实實]|更正)|改[用成为為]|[换換][成用]|(?:不要|[别別])用|而不是|[应應][该該][是用]/,
);

const STEPS = anyOf(
  /\b(?:then|afterwards|steps?|procedure)\b|→|->|&&|(?:^|\s)\(?2[.)]\s/,
  /手順|次に|その後|てから|最後に|然[后後]|接[着著]|步[骤驟]|流程|先.+再/,
);

/** Whether a text gives things to do in order, rather than a fact. */
export const readsAsSteps = (text: string): boolean => STEPS.test(text.normalize("NFKC"));
