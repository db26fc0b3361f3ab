/*! Made by scripts/make-snapshot.mjs from the price file of litellm-1.115.1.

MIT License

Copyright (c) 2023 Berri AI

Permission is hereby granted, free of charge, to any person obtaining a copy
of this software and associated documentation files (the "Software"), to deal
in the Software without restriction, including without limitation the rights
to use, copy, modify, merge, publish, distribute, sublicense, and/or sell
copies of the Software, and to permit persons to whom the Software is
furnished to do so, subject to the following conditions:

The above copyright notice and this permission notice shall be included in all
copies or substantial portions of the Software.

THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR
IMPLIED, INCLUDING BUT NOT LIMITED TO THE WARRANTIES OF MERCHANTABILITY,
FITNESS FOR A PARTICULAR PURPOSE AND NONINFRINGEMENT. IN NO EVENT SHALL THE
AUTHORS OR COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM, DAMAGES OR OTHER
LIABILITY, WHETHER IN AN ACTION OF CONTRACT, TORT OR OTHERWISE, ARISING FROM,
OUT OF OR IN CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER DEALINGS IN THE
SOFTWARE.
*/

/** A line for each model: its provider, its id and a `Listing`. As text, it costs nothing to load. */
export const SNAPSHOT: string = `
anthropic claude-fable-5 {"tiers":[{"input":10,"output":50,"cached_input":1}],"context":1000000,"sees":true,"efforts":"low medium high xhigh max","adaptive":true}
anthropic claude-fable-5-1 {"tiers":[{"input":10,"output":50,"cached_input":0.25}],"context":1000000,"sees":true,"efforts":"low medium high xhigh max","adaptive":true}
anthropic claude-fable-5-2 {"tiers":[{"input":8,"output":40,"cached_input":0.2}],"context":1000000,"sees":true,"efforts":"low medium high xhigh max","adaptive":true}
anthropic claude-haiku-4-5 {"tiers":[{"input":1,"output":5,"cached_input":0.1}],"context":200000,"sees":true,"efforts":"none low medium high"}
anthropic claude-haiku-4-5-20251001 {"tiers":[{"input":1,"output":5,"cached_input":0.1}],"context":200000,"sees":true,"efforts":"none low medium high"}
anthropic claude-haiku-5-5 {"tiers":[{"input":0.1,"output":0.5,"cached_input":0.01},{"above":100000,"input":0.5,"output":2.5,"cached_input":0.05}],"context":1000000,"sees":true,"efforts":"none low medium high xhigh max","adaptive":true}
anthropic claude-mythos-5 {"tiers":[{"input":10,"output":50,"cached_input":1}],"context":1000000,"sees":true,"efforts":"low medium high xhigh max","adaptive":true}
anthropic claude-mythos-5-1 {"tiers":[{"input":10,"output":50,"cached_input":0.25}],"context":1000000,"sees":true,"efforts":"low medium high xhigh max","adaptive":true}
anthropic claude-mythos-5-2 {"tiers":[{"input":8,"output":40,"cached_input":0.2}],"context":1000000,"sees":true,"efforts":"low medium high xhigh max","adaptive":true}
anthropic claude-mythos-preview {"tiers":[{"input":10,"output":50,"cached_input":1}],"context":1000000,"sees":true,"efforts":"low medium high xhigh max","adaptive":true}
anthropic claude-opus-4-5 {"tiers":[{"input":5,"output":25,"cached_input":0.5}],"context":200000,"sees":true,"efforts":"none low medium high","retires":"2027-01-22","successor":"claude-opus-5-5"}
anthropic claude-opus-4-5-20251101 {"tiers":[{"input":5,"output":25,"cached_input":0.5}],"context":200000,"sees":true,"efforts":"none low medium high","retires":"2027-01-22","successor":"claude-opus-5-5"}
anthropic claude-opus-4-6 {"tiers":[{"input":5,"output":25,"cached_input":0.5}],"context":1000000,"sees":true,"efforts":"none low medium high max","adaptive":true}
anthropic claude-opus-4-6-20260205 {"tiers":[{"input":5,"output":25,"cached_input":0.5}],"context":1000000,"sees":true,"efforts":"none low medium high max","adaptive":true}
anthropic claude-opus-4-7 {"tiers":[{"input":5,"output":25,"cached_input":0.5}],"context":1000000,"sees":true,"efforts":"none low medium high xhigh max","adaptive":true}
anthropic claude-opus-4-7-20260416 {"tiers":[{"input":5,"output":25,"cached_input":0.5}],"context":1000000,"sees":true,"efforts":"none low medium high xhigh max","adaptive":true}
anthropic claude-opus-4-8 {"tiers":[{"input":5,"output":25,"cached_input":0.5}],"context":1000000,"sees":true,"efforts":"none low medium high xhigh max","adaptive":true}
anthropic claude-opus-5 {"tiers":[{"input":5,"output":25,"cached_input":0.5}],"context":1000000,"sees":true,"efforts":"none low medium high xhigh max","adaptive":true}
anthropic claude-opus-5-5 {"tiers":[{"input":4,"output":20,"cached_input":0.2}],"context":1000000,"sees":true,"efforts":"low medium high xhigh max","adaptive":true}
anthropic claude-sonnet-4-5 {"tiers":[{"input":3,"output":15,"cached_input":0.3}],"context":200000,"sees":true,"efforts":"none low medium high","retires":"2026-11-30","successor":"claude-sonnet-5-5"}
anthropic claude-sonnet-4-5-20250929 {"tiers":[{"input":3,"output":15,"cached_input":0.3}],"context":200000,"sees":true,"efforts":"none low medium high","retires":"2026-11-30","successor":"claude-sonnet-5-5"}
anthropic claude-sonnet-4-6 {"tiers":[{"input":3,"output":15,"cached_input":0.3}],"context":1000000,"sees":true,"efforts":"none low medium high max","adaptive":true}
anthropic claude-sonnet-5 {"tiers":[{"input":2,"output":10,"cached_input":0.2}],"context":1000000,"sees":true,"efforts":"none low medium high xhigh max","adaptive":true}
anthropic claude-sonnet-5-5 {"tiers":[{"input":2,"output":10,"cached_input":0.1}],"context":1000000,"sees":true,"efforts":"low medium high xhigh max","adaptive":true}
azure ada {"task":"embedding","tiers":[{"input":0.11,"output":0}],"retires":"2028-02-09"}
azure chat-latest {"tiers":[{"input":5,"output":30,"cached_input":0.5}],"context":272000,"sees":true,"efforts":"medium","retires":"2027-02-02","successor":"gpt-6.2-sol"}
azure codex-mini {"tiers":[{"input":1.5,"output":6,"cached_input":0.375}],"context":200000,"sees":true,"efforts":"low medium high","retires":"2026-11-17","successor":"gpt-5.1-codex-mini"}
azure computer-use-preview {"tiers":[{"input":3,"output":12}],"context":8192,"sees":true,"efforts":"low medium high"}
azure container {}
azure gpt-3.5-turbo {"tiers":[{"input":0.5,"output":1.5}],"context":4097}
azure gpt-35-turbo {"tiers":[{"input":0.5,"output":1.5}],"context":4097}
azure gpt-4-0125-preview {"tiers":[{"input":10,"output":30}],"context":128000}
azure gpt-4-1106-preview {"tiers":[{"input":10,"output":30}],"context":128000}
azure gpt-4-turbo {"tiers":[{"input":11,"output":33}],"context":128000}
azure gpt-4-turbo-2024-04-09 {"tiers":[{"input":11,"output":33}],"context":128000,"sees":true}
azure gpt-4-turbo-vision-preview {"tiers":[{"input":11,"output":33}],"context":128000,"sees":true}
azure gpt-4.1 {"tiers":[{"input":2,"output":8,"cached_input":0.5}],"context":1047576,"sees":true,"retires":"2027-04-14","successor":"gpt-5.1"}
azure gpt-4.1-2025-04-14 {"tiers":[{"input":2,"output":8,"cached_input":0.5}],"context":1047576,"sees":true,"retires":"2027-04-14","successor":"gpt-5.1"}
azure gpt-4.1-mini {"tiers":[{"input":0.4,"output":1.6,"cached_input":0.1}],"context":1047576,"sees":true,"retires":"2027-04-14","successor":"gpt-5.4-mini"}
azure gpt-4.1-mini-2025-04-14 {"tiers":[{"input":0.4,"output":1.6,"cached_input":0.1}],"context":1047576,"sees":true,"retires":"2027-04-14","successor":"gpt-5.4-mini"}
azure gpt-4.1-nano {"tiers":[{"input":0.1,"output":0.4,"cached_input":0.025}],"context":1047576,"sees":true,"retires":"2027-04-14","successor":"gpt-5.4-nano"}
azure gpt-4.1-nano-2025-04-14 {"tiers":[{"input":0.1,"output":0.4,"cached_input":0.025}],"context":1047576,"sees":true,"retires":"2027-04-14","successor":"gpt-5.4-nano"}
azure gpt-4o {"tiers":[{"input":2.5,"output":10,"cached_input":1.25}],"context":128000,"sees":true,"retires":"2027-04-14","successor":"gpt-5.1"}
azure gpt-4o-2024-05-13 {"tiers":[{"input":5,"output":15}],"context":128000,"sees":true,"retires":"2027-01-14","successor":"gpt-5.1"}
azure gpt-4o-2024-08-06 {"tiers":[{"input":2.5,"output":10,"cached_input":1.25}],"context":128000,"sees":true,"retires":"2027-04-14","successor":"gpt-5.1"}
azure gpt-4o-2024-11-20 {"tiers":[{"input":2.5,"output":10,"cached_input":1.25}],"context":128000,"sees":true,"retires":"2027-04-14","successor":"gpt-5.1"}
azure gpt-4o-audio-preview-2024-12-17 {"tiers":[{"input":2.5,"output":10}],"context":128000,"sees":false}
azure gpt-4o-mini {"tiers":[{"input":0.15,"output":0.6,"cached_input":0.075}],"context":128000,"sees":true,"retires":"2027-04-14","successor":"gpt-6-luna"}
azure gpt-4o-mini-2024-07-18 {"tiers":[{"input":0.15,"output":0.6,"cached_input":0.075}],"context":128000,"sees":true,"retires":"2027-04-14","successor":"gpt-6-luna"}
azure gpt-4o-mini-audio-preview-2024-12-17 {"tiers":[{"input":0.15,"output":0.6}],"context":128000,"sees":false}
azure gpt-4o-mini-transcribe {"task":"transcription","retires":"2027-06-15","successor":"gpt-live-transcribe"}
azure gpt-4o-mini-tts {"task":"speech","retires":"2027-06-15"}
azure gpt-4o-transcribe {"task":"transcription","retires":"2027-02-26","successor":"gpt-live-transcribe"}
azure gpt-4o-transcribe-diarize {"task":"transcription","retires":"2027-04-15","successor":"gpt-live-transcribe"}
azure gpt-5 {"tiers":[{"input":1.25,"output":10,"cached_input":0.125}],"context":272000,"sees":true,"efforts":"low medium high","retires":"2027-02-09","successor":"gpt-5.1"}
azure gpt-5-2025-08-07 {"tiers":[{"input":1.25,"output":10,"cached_input":0.125}],"context":272000,"sees":true,"efforts":"low medium high","retires":"2027-02-09","successor":"gpt-5.1"}
azure gpt-5-chat {"tiers":[{"input":1.25,"output":10,"cached_input":0.125}],"context":128000,"sees":true,"retires":"2026-06-29","successor":"gpt-chat-latest"}
azure gpt-5-codex {"tiers":[{"input":1.25,"output":10,"cached_input":0.125}],"context":272000,"sees":true,"efforts":"low medium high","retires":"2027-03-17","successor":"gpt-5.1-codex"}
azure gpt-5-mini {"tiers":[{"input":0.25,"output":2,"cached_input":0.025}],"context":272000,"sees":true,"efforts":"low medium high","retires":"2027-07-13","successor":"gpt-5.4-mini"}
azure gpt-5-mini-2025-08-07 {"tiers":[{"input":0.25,"output":2,"cached_input":0.025}],"context":272000,"sees":true,"efforts":"low medium high","retires":"2027-07-13","successor":"gpt-5.4-mini"}
azure gpt-5-nano {"tiers":[{"input":0.05,"output":0.4,"cached_input":0.005}],"context":272000,"sees":true,"efforts":"low medium high","retires":"2027-02-09","successor":"gpt-5.4-nano"}
azure gpt-5-nano-2025-08-07 {"tiers":[{"input":0.05,"output":0.4,"cached_input":0.005}],"context":272000,"sees":true,"efforts":"low medium high","retires":"2027-02-09","successor":"gpt-5.4-nano"}
azure gpt-5-pro {"tiers":[{"input":15,"output":120}],"context":272000,"sees":true,"efforts":"high","retires":"2027-04-07","successor":"gpt-5.2-pro"}
azure gpt-5.1 {"tiers":[{"input":1.25,"output":10,"cached_input":0.125}],"context":272000,"sees":true,"efforts":"none low medium high","retires":"2027-07-13","successor":"gpt-5.2"}
azure gpt-5.1-2025-11-13 {"tiers":[{"input":1.25,"output":10,"cached_input":0.125}],"context":272000,"sees":true,"efforts":"none low medium high","retires":"2027-07-13","successor":"gpt-5.2"}
azure gpt-5.1-chat {"tiers":[{"input":1.25,"output":10,"cached_input":0.125}],"context":111616,"efforts":"low medium high","retires":"2026-06-29","successor":"gpt-chat-latest"}
azure gpt-5.1-codex {"tiers":[{"input":1.25,"output":10,"cached_input":0.125}],"context":272000,"sees":true,"efforts":"low medium high","retires":"2027-05-15","successor":"gpt-5.2-codex"}
azure gpt-5.1-codex-2025-11-13 {"tiers":[{"input":1.25,"output":10,"cached_input":0.125}],"context":272000,"sees":true,"efforts":"low medium high","retires":"2027-05-15","successor":"gpt-5.2-codex"}
azure gpt-5.1-codex-max {"tiers":[{"input":1.25,"output":10,"cached_input":0.125}],"context":272000,"sees":true,"efforts":"low medium high","retires":"2027-05-18"}
azure gpt-5.1-codex-mini {"tiers":[{"input":0.25,"output":2,"cached_input":0.025}],"context":272000,"sees":true,"efforts":"low medium high","retires":"2027-05-15"}
azure gpt-5.1-codex-mini-2025-11-13 {"tiers":[{"input":0.25,"output":2,"cached_input":0.025}],"context":272000,"sees":true,"efforts":"low medium high","retires":"2027-05-15"}
azure gpt-5.2 {"tiers":[{"input":1.75,"output":14,"cached_input":0.175}],"context":272000,"sees":true,"efforts":"low medium high","retires":"2027-06-08","successor":"gpt-5.4"}
azure gpt-5.2-2025-12-11 {"tiers":[{"input":1.75,"output":14,"cached_input":0.175}],"context":272000,"sees":true,"efforts":"low medium high","retires":"2027-06-08","successor":"gpt-5.4"}
azure gpt-5.2-chat {"tiers":[{"input":1.75,"output":14,"cached_input":0.175}],"context":111616,"retires":"2026-06-29","successor":"gpt-chat-latest"}
azure gpt-5.2-codex {"tiers":[{"input":1.75,"output":14,"cached_input":0.175}],"context":272000,"sees":true,"efforts":"low medium high","retires":"2027-07-13","successor":"gpt-5.3-codex"}
azure gpt-5.2-pro {"tiers":[{"input":21,"output":168}],"context":272000,"sees":true,"efforts":"low medium high"}
azure gpt-5.2-pro-2025-12-11 {"tiers":[{"input":21,"output":168}],"context":272000,"sees":true,"efforts":"low medium high"}
azure gpt-5.3-chat {"tiers":[{"input":1.75,"output":14,"cached_input":0.175}],"context":111616,"retires":"2026-06-29","successor":"gpt-chat-latest"}
azure gpt-5.3-codex {"tiers":[{"input":1.75,"output":14,"cached_input":0.175}],"context":272000,"sees":true,"efforts":"low medium high","retires":"2027-08-24"}
azure gpt-5.4 {"tiers":[{"input":2.5,"output":15,"cached_input":0.25},{"above":272000,"input":5,"output":22.5,"cached_input":0.5}],"context":922000,"sees":true,"efforts":"none low medium high xhigh","retires":"2027-09-02","successor":"gpt-5.5"}
azure gpt-5.4-2026-03-05 {"tiers":[{"input":2.5,"output":15,"cached_input":0.25},{"above":272000,"input":5,"output":22.5,"cached_input":0.5}],"context":922000,"sees":true,"efforts":"none low medium high xhigh","retires":"2027-09-02","successor":"gpt-5.5"}
azure gpt-5.4-mini {"tiers":[{"input":0.75,"output":4.5,"cached_input":0.075}],"context":272000,"sees":true,"efforts":"none low medium high xhigh","retires":"2027-09-21","successor":"gpt-6.1-terra"}
azure gpt-5.4-mini-2026-03-17 {"tiers":[{"input":0.75,"output":4.5,"cached_input":0.075}],"context":272000,"sees":true,"efforts":"none low medium high xhigh","retires":"2027-09-21","successor":"gpt-6.1-terra"}
azure gpt-5.4-nano {"tiers":[{"input":0.2,"output":1.25,"cached_input":0.02}],"context":272000,"sees":true,"efforts":"none low medium high xhigh","retires":"2027-09-21","successor":"gpt-6-luna"}
azure gpt-5.4-nano-2026-03-17 {"tiers":[{"input":0.2,"output":1.25,"cached_input":0.02}],"context":272000,"sees":true,"efforts":"none low medium high xhigh","retires":"2027-09-21","successor":"gpt-6-luna"}
azure gpt-5.4-pro {"tiers":[{"input":30,"output":180,"cached_input":3},{"above":272000,"input":60,"output":270,"cached_input":6}],"context":922000,"sees":true,"efforts":"low medium high","retires":"2027-09-07","successor":"gpt-5.5-pro"}
azure gpt-5.4-pro-2026-03-05 {"tiers":[{"input":30,"output":180,"cached_input":3},{"above":272000,"input":60,"output":270,"cached_input":6}],"context":922000,"sees":true,"efforts":"low medium high","retires":"2027-09-07","successor":"gpt-5.5-pro"}
azure gpt-5.5 {"tiers":[{"input":5,"output":30,"cached_input":0.5},{"above":272000,"input":10,"output":45,"cached_input":1}],"context":922000,"sees":true,"efforts":"none low medium high xhigh","retires":"2027-10-26","successor":"gpt-5.6"}
azure gpt-5.5-2026-04-23 {"tiers":[{"input":5,"output":30,"cached_input":0.5},{"above":272000,"input":10,"output":45,"cached_input":1}],"context":922000,"sees":true,"efforts":"low medium high","retires":"2027-10-26","successor":"gpt-5.6"}
azure gpt-5.5-2026-04-24 {"tiers":[{"input":5,"output":30,"cached_input":0.5},{"above":272000,"input":10,"output":45,"cached_input":1}],"context":922000,"sees":true,"efforts":"none low medium high xhigh","retires":"2027-10-26","successor":"gpt-5.6"}
azure gpt-5.5-pro {"tiers":[{"input":30,"output":180,"cached_input":3},{"above":272000,"input":60,"output":270,"cached_input":6}],"context":1050000,"sees":true,"efforts":"low medium high xhigh"}
azure gpt-5.5-pro-2026-04-23 {"tiers":[{"input":30,"output":180,"cached_input":3},{"above":272000,"input":60,"output":270,"cached_input":6}],"context":1050000,"sees":true,"efforts":"low medium high"}
azure gpt-5.6 {"tiers":[{"input":4,"output":20,"cached_input":0.4},{"above":272000,"input":8,"output":30,"cached_input":0.8}],"context":922000,"sees":true,"efforts":"none low medium high xhigh"}
azure gpt-5.6-luna {"tiers":[{"input":0.2,"output":1.2,"cached_input":0.02},{"above":272000,"input":0.4,"output":1.8,"cached_input":0.04}],"context":922000,"sees":true,"efforts":"none low medium high xhigh","retires":"2028-01-11","successor":"gpt-6-luna"}
azure gpt-5.6-luna-2026-07-09 {"tiers":[{"input":0.2,"output":1.2,"cached_input":0.02},{"above":272000,"input":0.4,"output":1.8,"cached_input":0.04}],"context":922000,"sees":true,"efforts":"none low medium high xhigh","retires":"2028-01-11","successor":"gpt-6-luna"}
azure gpt-5.6-sol {"tiers":[{"input":4,"output":20,"cached_input":0.4},{"above":272000,"input":8,"output":30,"cached_input":0.8}],"context":922000,"sees":true,"efforts":"none low medium high xhigh","retires":"2028-01-11","successor":"gpt-6-sol"}
azure gpt-5.6-sol-2026-07-09 {"tiers":[{"input":4,"output":20,"cached_input":0.4},{"above":272000,"input":8,"output":30,"cached_input":0.8}],"context":922000,"sees":true,"efforts":"none low medium high xhigh","retires":"2028-01-11","successor":"gpt-6-sol"}
azure gpt-5.6-terra {"tiers":[{"input":2,"output":12,"cached_input":0.2},{"above":272000,"input":4,"output":18,"cached_input":0.4}],"context":922000,"sees":true,"efforts":"none low medium high xhigh","retires":"2028-01-11","successor":"gpt-6.1-terra"}
azure gpt-5.6-terra-2026-07-09 {"tiers":[{"input":2,"output":12,"cached_input":0.2},{"above":272000,"input":4,"output":18,"cached_input":0.4}],"context":922000,"sees":true,"efforts":"none low medium high xhigh","retires":"2028-01-11","successor":"gpt-6.1-terra"}
azure gpt-6-astra {"tiers":[{"input":10,"output":50,"cached_input":1},{"above":272000,"input":20,"output":75,"cached_input":2}],"context":922000,"sees":true,"efforts":"low medium high xhigh","retires":"2028-01-11","successor":"gpt-6.1-sol"}
azure gpt-6-astra-2026-09-03 {"tiers":[{"input":10,"output":50,"cached_input":1},{"above":272000,"input":20,"output":75,"cached_input":2}],"context":922000,"sees":true,"efforts":"low medium high xhigh","retires":"2028-01-11","successor":"gpt-6.1-sol"}
azure gpt-6-luna {"tiers":[{"input":0.1,"output":0.5,"cached_input":0.01},{"above":272000,"input":0.2,"output":0.75,"cached_input":0.02}],"context":922000,"sees":true,"efforts":"none low medium high xhigh max","retires":"2028-03-11","successor":"azure_ai/gpt-6.1-terra"}
azure gpt-6-luna-2026-09-22 {"tiers":[{"input":0.1,"output":0.5,"cached_input":0.01},{"above":272000,"input":0.2,"output":0.75,"cached_input":0.02}],"context":922000,"sees":true,"efforts":"none low medium high xhigh max","retires":"2028-03-11","successor":"azure_ai/gpt-6.1-terra"}
azure gpt-6-sol {"tiers":[{"input":2,"output":10,"cached_input":0.2},{"above":272000,"input":4,"output":15,"cached_input":0.4}],"context":922000,"sees":true,"efforts":"none low medium high xhigh max","retires":"2028-03-11","successor":"azure_ai/gpt-6.1-sol"}
azure gpt-6-sol-2026-09-22 {"tiers":[{"input":2,"output":10,"cached_input":0.2},{"above":272000,"input":4,"output":15,"cached_input":0.4}],"context":922000,"sees":true,"efforts":"none low medium high xhigh max","retires":"2028-03-11","successor":"azure_ai/gpt-6.1-sol"}
azure gpt-6.1-sol {"tiers":[{"input":2,"output":10,"cached_input":0.1},{"above":272000,"input":4,"output":15,"cached_input":0.2}],"context":922000,"sees":true,"efforts":"low medium high xhigh max","retires":"2028-03-11","successor":"gpt-5.6"}
azure gpt-6.1-sol-2026-09-29 {"tiers":[{"input":2,"output":10,"cached_input":0.1},{"above":272000,"input":4,"output":15,"cached_input":0.2}],"context":922000,"sees":true,"efforts":"low medium high xhigh max","retires":"2028-03-11","successor":"gpt-5.6"}
azure gpt-6.1-terra {"tiers":[{"input":1,"output":5,"cached_input":0.05},{"above":272000,"input":2,"output":7.5,"cached_input":0.1}],"context":922000,"sees":true,"efforts":"none low medium high xhigh max","retires":"2027-10-26","successor":"gpt-5.6-terra"}
azure gpt-6.2-astra {"tiers":[{"input":8,"output":40,"cached_input":0.4},{"above":272000,"input":16,"output":60,"cached_input":0.8}],"context":922000,"sees":true,"efforts":"low medium high xhigh","retires":"2027-11-17","successor":"gpt-6-astra"}
azure gpt-6.2-sol {"tiers":[{"input":2,"output":10,"cached_input":0.1},{"above":272000,"input":4,"output":15,"cached_input":0.2}],"context":922000,"sees":true,"efforts":"low medium high xhigh max","retires":"2027-11-17","successor":"gpt-6.1-sol"}
azure gpt-audio {"tiers":[{"input":2.5,"output":10}],"context":128000,"sees":false,"retires":"2027-03-02","successor":"gpt-audio-1.5"}
azure gpt-audio-1.5 {"tiers":[{"input":2.5,"output":10}],"context":128000,"sees":false,"retires":"2027-08-24"}
azure gpt-audio-1.5-2026-02-23 {"tiers":[{"input":2.5,"output":10}],"context":128000,"sees":false,"retires":"2027-08-24"}
azure gpt-audio-2025-08-28 {"tiers":[{"input":2.5,"output":10}],"context":128000,"sees":false,"retires":"2027-03-02","successor":"gpt-audio-1.5"}
azure gpt-audio-mini {"tiers":[{"input":0.6,"output":2.4}],"context":128000,"sees":false,"retires":"2027-06-15","successor":"gpt-audio-1.5"}
azure gpt-audio-mini-2025-10-06 {"tiers":[{"input":0.6,"output":2.4}],"context":128000,"sees":false,"retires":"2027-04-06","successor":"gpt-audio-1.5"}
azure gpt-chat-latest {"tiers":[{"input":5,"output":30,"cached_input":0.5}],"context":128000,"sees":true,"efforts":"medium","retires":"2027-02-02","successor":"gpt-6.2-sol"}
azure gpt-image-1 {"task":"image","tiers":[{"input":5,"output":40,"cached_input":1.25}],"retires":"2026-10-28","successor":"gpt-image-1.5"}
azure gpt-image-1-mini {"task":"image","tiers":[{"input":2,"output":8,"cached_input":0.2}],"retires":"2027-04-07","successor":"gpt-image-2.6-sunburst"}
azure gpt-image-1.5 {"task":"image","tiers":[{"input":5,"output":32,"cached_input":1.25}],"retires":"2027-06-16","successor":"gpt-image-2"}
azure gpt-image-1.5-2025-12-16 {"task":"image","tiers":[{"input":5,"output":32,"cached_input":1.25}],"retires":"2027-06-16","successor":"gpt-image-2"}
azure gpt-image-2 {"task":"image","tiers":[{"input":5,"output":30,"cached_input":1.25}],"retires":"2027-10-21","successor":"gpt-image-2.6-sunburst"}
azure gpt-image-2-2026-04-21 {"task":"image","tiers":[{"input":5,"output":30,"cached_input":1.25}],"retires":"2027-10-21","successor":"gpt-image-2.6-sunburst"}
azure gpt-image-2.5-flare {"task":"image","tiers":[{"input":5,"output":30,"cached_input":1.25}],"retires":"2027-09-09","successor":"gpt-image-2"}
azure gpt-image-2.5-sunburst {"task":"image","tiers":[{"input":5,"output":30,"cached_input":1.25}],"retires":"2027-09-09","successor":"gpt-image-2"}
azure gpt-live-transcribe {"task":"transcription","each":0.000283333333333,"retires":"2028-02-01"}
azure gpt-realtime-whisper {"task":"transcription","each":0.0002833333333333333,"retires":"2027-11-09","successor":"gpt-live-transcribe"}
azure gpt-realtime-whisper-2026-05-06 {"task":"transcription","each":0.0002833333333333333,"retires":"2027-11-09","successor":"gpt-live-transcribe"}
azure gpt-realtime-whisper-2026-05-07 {"task":"transcription","each":0.0002833333333333333}
azure gpt-transcribe {"task":"transcription","each":0.000075,"retires":"2028-02-01"}
azure mistral-large-2402 {"tiers":[{"input":8,"output":24}],"context":32000}
azure mistral-large-latest {"tiers":[{"input":8,"output":24}],"context":32000}
azure model-router {"tiers":[{"input":0.14,"output":0}],"context":200000,"sees":true,"retires":"2027-05-20","successor":"azure_ai/MAI-Thinking-1"}
azure o1 {"tiers":[{"input":15,"output":60,"cached_input":7.5}],"context":200000,"sees":true,"efforts":"low medium high","retires":"2026-11-19","successor":"gpt-5.6-sol"}
azure o1-2024-12-17 {"tiers":[{"input":15,"output":60,"cached_input":7.5}],"context":200000,"sees":true,"efforts":"low medium high","retires":"2026-11-19","successor":"gpt-5.6-sol"}
azure o1-mini {"tiers":[{"input":1.1,"output":4.4,"cached_input":0.55}],"context":128000,"sees":false,"efforts":"low medium high"}
azure o1-mini-2024-09-12 {"tiers":[{"input":1.1,"output":4.4,"cached_input":0.55}],"context":128000,"sees":false,"efforts":"low medium high"}
azure o3 {"tiers":[{"input":2,"output":8,"cached_input":0.5}],"context":200000,"sees":true,"efforts":"low medium high","retires":"2026-11-19","successor":"gpt-5.6-sol"}
azure o3-2025-04-16 {"tiers":[{"input":2,"output":8,"cached_input":0.5}],"context":200000,"sees":true,"efforts":"low medium high","retires":"2026-11-19","successor":"gpt-5.6-sol"}
azure o3-deep-research {"tiers":[{"input":10,"output":40,"cached_input":2.5}],"context":200000,"sees":true,"efforts":"low medium high","retires":"2026-11-19"}
azure o3-mini {"tiers":[{"input":1.1,"output":4.4,"cached_input":0.55}],"context":200000,"sees":false,"efforts":"low medium high","retires":"2026-11-19","successor":"gpt-5.6-terra"}
azure o3-mini-2025-01-31 {"tiers":[{"input":1.1,"output":4.4,"cached_input":0.55}],"context":200000,"sees":false,"efforts":"low medium high","retires":"2026-11-19","successor":"gpt-5.6-terra"}
azure o3-pro {"tiers":[{"input":20,"output":80}],"context":200000,"sees":true,"efforts":"low medium high","retires":"2026-11-19"}
azure o3-pro-2025-06-10 {"tiers":[{"input":20,"output":80}],"context":200000,"sees":true,"efforts":"low medium high","retires":"2026-11-19"}
azure o4-mini {"tiers":[{"input":1.1,"output":4.4,"cached_input":0.275}],"context":200000,"sees":true,"efforts":"low medium high","retires":"2026-11-19","successor":"gpt-5.6-terra"}
azure o4-mini-2025-04-16 {"tiers":[{"input":1.1,"output":4.4,"cached_input":0.275}],"context":200000,"sees":true,"efforts":"low medium high","retires":"2026-11-19","successor":"gpt-5.6-terra"}
azure text-embedding-3-large {"task":"embedding","tiers":[{"input":0.143,"output":0}],"retires":"2028-02-09"}
azure text-embedding-3-small {"task":"embedding","tiers":[{"input":0.022,"output":0}],"retires":"2028-02-09"}
azure text-embedding-ada-002 {"task":"embedding","tiers":[{"input":0.11,"output":0}],"retires":"2028-02-09"}
azure tts-1 {"task":"speech","each":0.000015,"retires":"2026-12-15","successor":"gpt-4o-mini-tts"}
azure tts-1-hd {"task":"speech","each":0.000033,"retires":"2026-12-15","successor":"gpt-4o-mini-tts"}
azure whisper {"task":"transcription","each":0.0001,"retires":"2027-02-26","successor":"gpt-live-transcribe"}
azure whisper-1 {"task":"transcription","each":0.0001,"retires":"2027-02-26","successor":"gpt-live-transcribe"}
bedrock_mantle anthropic.claude-fable-5 {"tiers":[{"input":11,"output":55,"cached_input":1.1}],"context":1000000,"sees":true,"efforts":"low medium high xhigh max","adaptive":true}
bedrock_mantle anthropic.claude-haiku-4-5 {"tiers":[{"input":1.1,"output":5.5,"cached_input":0.11}],"context":200000,"sees":true,"efforts":"none low medium high"}
bedrock_mantle anthropic.claude-haiku-5-5 {"tiers":[{"input":0.11,"output":0.55,"cached_input":0.011},{"above":100000,"input":0.55,"output":2.75,"cached_input":0.055}],"context":1000000,"sees":true,"efforts":"none low medium high xhigh max","adaptive":true}
bedrock_mantle anthropic.claude-mythos-5 {"tiers":[{"input":11,"output":55,"cached_input":1.1}],"context":1000000,"sees":true,"efforts":"low medium high xhigh max","adaptive":true}
bedrock_mantle anthropic.claude-opus-4-7 {"tiers":[{"input":5.5,"output":27.5,"cached_input":0.55}],"context":1000000,"sees":true,"efforts":"none low medium high xhigh max","adaptive":true}
bedrock_mantle anthropic.claude-opus-4-8 {"tiers":[{"input":5.5,"output":27.5,"cached_input":0.55}],"context":1000000,"sees":true,"efforts":"none low medium high xhigh max","adaptive":true}
bedrock_mantle anthropic.claude-opus-5 {"tiers":[{"input":5.5,"output":27.5,"cached_input":0.55}],"context":1000000,"sees":true,"efforts":"none low medium high xhigh max","adaptive":true}
bedrock_mantle anthropic.claude-opus-5-5 {"tiers":[{"input":4.4,"output":22,"cached_input":0.22}],"context":1000000,"sees":true,"efforts":"low medium high xhigh max","adaptive":true}
bedrock_mantle anthropic.claude-sonnet-5 {"tiers":[{"input":2.2,"output":11,"cached_input":0.22}],"context":1000000,"sees":true,"efforts":"none low medium high xhigh max","adaptive":true}
bedrock_mantle anthropic.claude-sonnet-5-5 {"tiers":[{"input":2.2,"output":11,"cached_input":0.11}],"context":1000000,"sees":true,"efforts":"low medium high xhigh max","adaptive":true}
bedrock_mantle deepseek.v3.1 {"tiers":[{"input":0.58,"output":1.68}],"context":128000,"retires":"2027-03-30","successor":"deepseek.v3.2"}
bedrock_mantle deepseek.v3.2 {"tiers":[{"input":0.62,"output":1.85}],"context":156000,"sees":false,"efforts":"low medium high"}
bedrock_mantle google.gemma-3-12b-it {"tiers":[{"input":0.09,"output":0.29}],"context":128000,"sees":true,"retires":"2027-03-30","successor":"google.gemma-4-26b-a4b"}
bedrock_mantle google.gemma-3-27b-it {"tiers":[{"input":0.23,"output":0.38}],"context":128000,"sees":true,"retires":"2027-03-30","successor":"google.gemma-4-31b"}
bedrock_mantle google.gemma-3-4b-it {"tiers":[{"input":0.04,"output":0.08}],"context":128000,"sees":true,"retires":"2027-03-30","successor":"google.gemma-4-e2b"}
bedrock_mantle google.gemma-4-26b-a4b {"tiers":[{"input":0.13,"output":0.4}],"context":256000,"sees":true,"efforts":"low medium high"}
bedrock_mantle google.gemma-4-31b {"tiers":[{"input":0.14,"output":0.4}],"context":256000,"sees":true,"efforts":"low medium high"}
bedrock_mantle google.gemma-4-e2b {"tiers":[{"input":0.04,"output":0.08}],"context":128000,"sees":true,"efforts":"low medium high"}
bedrock_mantle minimax.minimax-m2 {"tiers":[{"input":0.3,"output":1.2}],"context":1000000,"sees":false,"retires":"2027-03-30","successor":"minimax.minimax-m2.5"}
bedrock_mantle minimax.minimax-m2.1 {"tiers":[{"input":0.3,"output":1.2}],"context":196000,"sees":false,"retires":"2027-03-30","successor":"minimax.minimax-m2.5"}
bedrock_mantle minimax.minimax-m2.5 {"tiers":[{"input":0.3,"output":1.2}],"context":196000,"sees":false}
bedrock_mantle mistral.devstral-2-123b {"tiers":[{"input":0.4,"output":2}],"context":256000,"sees":false,"retires":"2027-03-30","successor":"mistral/mistral-medium-3-5"}
bedrock_mantle mistral.magistral-small-2509 {"tiers":[{"input":0.5,"output":1.5}],"context":128000,"sees":true,"efforts":"low medium high"}
bedrock_mantle mistral.ministral-3-14b-instruct {"tiers":[{"input":0.2,"output":0.2}],"context":128000,"sees":true,"retires":"2027-04-25"}
bedrock_mantle mistral.ministral-3-3b-instruct {"tiers":[{"input":0.1,"output":0.1}],"context":128000,"sees":true,"retires":"2027-04-25"}
bedrock_mantle mistral.ministral-3-8b-instruct {"tiers":[{"input":0.15,"output":0.15}],"context":128000,"sees":true,"retires":"2027-04-25"}
bedrock_mantle mistral.mistral-large-3-675b-instruct {"tiers":[{"input":0.5,"output":1.5}],"context":256000,"sees":true}
bedrock_mantle mistral.voxtral-mini-3b-2507 {"tiers":[{"input":0.04,"output":0.04}],"context":32768,"retires":"2027-03-30"}
bedrock_mantle mistral.voxtral-small-24b-2507 {"tiers":[{"input":0.1,"output":0.3}],"context":32768,"retires":"2027-03-30"}
bedrock_mantle moonshotai.kimi-k2-thinking {"tiers":[{"input":0.6,"output":2.5}],"context":256000,"efforts":"low medium high","retires":"2027-03-30","successor":"moonshotai.kimi-k2.5"}
bedrock_mantle moonshotai.kimi-k2.5 {"tiers":[{"input":0.6,"output":3}],"context":256000,"sees":true,"retires":"2027-04-25"}
bedrock_mantle nvidia.nemotron-nano-12b-v2 {"tiers":[{"input":0.2,"output":0.6}],"context":128000,"sees":true,"retires":"2027-03-30"}
bedrock_mantle nvidia.nemotron-nano-3-30b {"tiers":[{"input":0.06,"output":0.24}],"context":256000,"sees":false}
bedrock_mantle nvidia.nemotron-nano-9b-v2 {"tiers":[{"input":0.06,"output":0.23}],"context":128000,"sees":false,"retires":"2027-03-30","successor":"nvidia.nemotron-nano-3-30b"}
bedrock_mantle nvidia.nemotron-super-3-120b {"tiers":[{"input":0.15,"output":0.65}],"context":256000,"sees":false,"efforts":"low medium high"}
bedrock_mantle openai.gpt-5.4 {"tiers":[{"input":2.75,"output":16.5,"cached_input":0.275},{"above":272000,"input":5.5,"output":24.75,"cached_input":0.55}],"context":922000,"sees":true,"efforts":"low medium high xhigh"}
bedrock_mantle openai.gpt-5.5 {"tiers":[{"input":5.5,"output":33,"cached_input":0.55},{"above":272000,"input":11,"output":49.5,"cached_input":1.1}],"context":922000,"sees":true,"efforts":"low medium high xhigh"}
bedrock_mantle openai.gpt-5.6-cyber {"tiers":[{"input":13.75,"output":82.5,"cached_input":1.375}],"context":922000,"sees":true,"efforts":"low medium high xhigh"}
bedrock_mantle openai.gpt-5.6-luna {"tiers":[{"input":0.22,"output":1.32,"cached_input":0.022},{"above":272000,"input":0.44,"output":1.98,"cached_input":0.044}],"context":922000,"sees":true,"efforts":"low medium high xhigh max"}
bedrock_mantle openai.gpt-5.6-sol {"tiers":[{"input":5.5,"output":33,"cached_input":0.55},{"above":272000,"input":11,"output":49.5,"cached_input":1.1}],"context":922000,"sees":true,"efforts":"low medium high xhigh max"}
bedrock_mantle openai.gpt-5.6-terra {"tiers":[{"input":2.2,"output":13.2,"cached_input":0.22},{"above":272000,"input":4.4,"output":19.8,"cached_input":0.44}],"context":922000,"sees":true,"efforts":"low medium high xhigh max"}
bedrock_mantle openai.gpt-6-astra {"tiers":[{"input":11,"output":55,"cached_input":1.1},{"above":272000,"input":22,"output":82.5,"cached_input":2.2}],"context":922000,"sees":true,"efforts":"low medium high xhigh max"}
bedrock_mantle openai.gpt-6-cyber {"tiers":[{"input":22,"output":110,"cached_input":2.2},{"above":272000,"input":44,"output":165,"cached_input":4.4}],"context":922000,"sees":true,"efforts":"low medium high xhigh"}
bedrock_mantle openai.gpt-6-luna {"tiers":[{"input":0.11,"output":0.55,"cached_input":0.011},{"above":272000,"input":0.22,"output":0.825,"cached_input":0.022}],"context":922000,"sees":true,"efforts":"none low medium high xhigh max"}
bedrock_mantle openai.gpt-6-sol {"tiers":[{"input":2.2,"output":11,"cached_input":0.22},{"above":272000,"input":4.4,"output":16.5,"cached_input":0.44}],"context":922000,"sees":true,"efforts":"none low medium high xhigh max"}
bedrock_mantle openai.gpt-6.1-sol {"tiers":[{"input":2.2,"output":11,"cached_input":0.11},{"above":272000,"input":4.4,"output":16.5,"cached_input":0.22}],"context":1000000,"sees":true,"efforts":"low medium high xhigh max"}
bedrock_mantle openai.gpt-6.1-terra {"tiers":[{"input":1.1,"output":5.5,"cached_input":0.055},{"above":272000,"input":2.2,"output":8.25,"cached_input":0.11}],"context":922000,"sees":true,"efforts":"none low medium high xhigh max"}
bedrock_mantle openai.gpt-6.2-astra {"tiers":[{"input":8.8,"output":44,"cached_input":0.44},{"above":272000,"input":17.6,"output":66,"cached_input":0.88}],"context":922000,"sees":true,"efforts":"low medium high xhigh max"}
bedrock_mantle openai.gpt-6.2-sol {"tiers":[{"input":2.2,"output":11,"cached_input":0.11},{"above":272000,"input":4.4,"output":16.5,"cached_input":0.22}],"context":922000,"sees":true,"efforts":"low medium high xhigh max"}
bedrock_mantle openai.gpt-daybreak-blue-5.6-sol {"tiers":[{"input":4.4,"output":22,"cached_input":0.44},{"above":272000,"input":8.8,"output":33,"cached_input":0.88}],"context":922000,"sees":true,"efforts":"low medium high xhigh"}
bedrock_mantle openai.gpt-daybreak-blue-6-luna {"tiers":[{"input":0.11,"output":0.55,"cached_input":0.011},{"above":272000,"input":0.22,"output":0.825,"cached_input":0.022}],"context":922000,"sees":true,"efforts":"low medium high xhigh"}
bedrock_mantle openai.gpt-daybreak-blue-6-sol {"tiers":[{"input":2.2,"output":11,"cached_input":0.22},{"above":272000,"input":4.4,"output":16.5,"cached_input":0.44}],"context":922000,"sees":true,"efforts":"low medium high xhigh"}
bedrock_mantle openai.gpt-oss-120b {"tiers":[{"input":0.15,"output":0.6}],"context":131072,"sees":false,"efforts":"low medium high"}
bedrock_mantle openai.gpt-oss-20b {"tiers":[{"input":0.07,"output":0.3}],"context":131072,"sees":false,"efforts":"low medium high"}
bedrock_mantle openai.gpt-oss-safeguard-120b {"tiers":[{"input":0.15,"output":0.6}],"context":131072,"sees":false,"efforts":"low medium high"}
bedrock_mantle openai.gpt-oss-safeguard-20b {"tiers":[{"input":0.07,"output":0.2}],"context":131072,"sees":false,"efforts":"low medium high"}
bedrock_mantle qwen.qwen3-235b-a22b-2507 {"tiers":[{"input":0.22,"output":0.88}],"context":256000,"efforts":"low medium high"}
bedrock_mantle qwen.qwen3-32b {"tiers":[{"input":0.15,"output":0.6}],"context":32000,"efforts":"low medium high"}
bedrock_mantle qwen.qwen3-coder-30b-a3b-instruct {"tiers":[{"input":0.15,"output":0.6}],"context":256000,"retires":"2027-03-30","successor":"qwen.qwen3-coder-next"}
bedrock_mantle qwen.qwen3-coder-480b-a35b-instruct {"tiers":[{"input":0.45,"output":1.8}],"context":262144,"retires":"2027-03-30","successor":"qwen.qwen3-coder-next"}
bedrock_mantle qwen.qwen3-coder-next {"tiers":[{"input":0.5,"output":1.2}],"context":256000,"sees":false}
bedrock_mantle qwen.qwen3-next-80b-a3b-instruct {"tiers":[{"input":0.14,"output":1.2}],"context":256000,"efforts":"low medium high"}
bedrock_mantle qwen.qwen3-vl-235b-a22b-instruct {"tiers":[{"input":0.53,"output":2.66}],"context":256000,"sees":true}
bedrock_mantle writer.palmyra-vision-7b {"tiers":[{"input":0.15,"output":0.6}],"context":4096,"sees":true}
bedrock_mantle xai.grok-4.3 {"tiers":[{"input":1.25,"output":2.5,"cached_input":0.2}],"context":1048576,"sees":true,"efforts":"low medium high"}
bedrock_mantle xai.grok-4.6 {"tiers":[{"input":2.2,"output":6.6,"cached_input":0.55}],"context":500000,"sees":true,"efforts":"low medium high"}
bedrock_mantle xai.grok-4.7 {"tiers":[{"input":2.2,"output":6.6,"cached_input":0.55}],"context":524288,"sees":true,"efforts":"low medium high"}
bedrock_mantle zai.glm-4.7 {"tiers":[{"input":0.6,"output":2.2}],"context":203000,"sees":false,"efforts":"low medium high","retires":"2027-03-30","successor":"zai.glm-5"}
bedrock_mantle zai.glm-4.7-flash {"tiers":[{"input":0.07,"output":0.4}],"context":203000,"sees":false,"efforts":"low medium high","retires":"2027-03-30"}
bedrock_mantle zai.glm-5 {"tiers":[{"input":1,"output":3.2}],"context":200000,"sees":false,"efforts":"low medium high","retires":"2027-04-25"}
dashscope deepseek-v4-flash {"tiers":[{"input":0.2,"output":0.4,"cached_input":0.04}],"context":1000000,"efforts":"none low medium high","retires":"2026-10-10"}
dashscope deepseek-v4-flash-0731 {"tiers":[{"input":0.44,"output":1.32,"cached_input":0.044}],"context":1000000,"efforts":"none low medium high"}
dashscope deepseek-v4-pro {"tiers":[{"input":2.4,"output":4.8,"cached_input":0.2}],"context":1000000,"efforts":"none low medium high"}
dashscope deepseek-v4-pro-0813 {"tiers":[{"input":1.32,"output":3.96,"cached_input":0.132}],"context":1000000,"efforts":"none low medium high"}
dashscope deepseek-v4.1-flash {"tiers":[{"input":0.3,"output":1.2,"cached_input":0.006}],"context":1000000,"sees":true,"efforts":"none low medium high"}
dashscope deepseek-v4.1-flash-1017 {"tiers":[{"input":0.3,"output":1.2,"cached_input":0.006}],"context":1000000,"sees":true,"efforts":"none low medium high"}
dashscope glm-5.1 {"tiers":[{"input":1.4,"output":4.4,"cached_input":0.26}],"context":202745,"efforts":"none low medium high"}
dashscope glm-5.2 {"tiers":[{"input":1.4,"output":4.4,"cached_input":0.28}],"context":1048576,"efforts":"none low medium high"}
dashscope glm-5.2-fast-preview {"tiers":[{"input":2.8,"output":8.8,"cached_input":0.56}],"context":1048576,"efforts":"none low medium high"}
dashscope glm-5.3 {"tiers":[{"input":1.4,"output":4.4,"cached_input":0.28}],"context":1048576,"efforts":"none low medium high"}
dashscope kimi-k2.7-code {"tiers":[{"input":0.95,"output":4,"cached_input":0.19}],"context":229376,"sees":true,"efforts":"none low medium high"}
dashscope kimi-k3 {"tiers":[{"input":3,"output":15,"cached_input":0.3}],"context":1048576,"sees":true,"efforts":"none low medium high"}
dashscope kimi-k3.1-pro {"tiers":[{"input":2,"output":10,"cached_input":0.2}],"context":1048576,"sees":true,"efforts":"none low medium high"}
dashscope qwen-audio-3.0-tts-flash {"task":"speech","each":0.000015}
dashscope qwen-audio-3.0-tts-plus {"task":"speech","each":0.00002}
dashscope qwen-audio-3.1-tts-flash {"task":"speech"}
dashscope qwen-audio-3.1-tts-plus {"task":"speech","each":0.00003}
dashscope qwen-coder {"tiers":[{"input":0.3,"output":1.5}],"context":1000000,"efforts":"none low medium high"}
dashscope qwen-flash {"tiers":[{"input":0.05,"output":0.4,"cached_input":0.01},{"above":256000,"input":0.25,"output":2,"cached_input":0.05}],"context":997952,"efforts":"none low medium high","retires":"2027-03-01"}
dashscope qwen-flash-2025-07-28 {"tiers":[{"input":0.05,"output":0.4},{"above":256000,"input":0.25,"output":2}],"context":997952,"efforts":"none low medium high","retires":"2027-03-01"}
dashscope qwen-image-2.0 {"task":"image","each":0.035}
dashscope qwen-image-2.0-pro {"task":"image","each":0.075}
dashscope qwen-image-3.0 {"task":"image","each":0.03}
dashscope qwen-image-3.0-pro {"task":"image"}
dashscope qwen-max {"tiers":[{"input":1.6,"output":6.4,"cached_input":0.32}],"context":30720,"retires":"2027-03-01"}
dashscope qwen-plus {"tiers":[{"input":0.4,"output":1.2,"cached_input":0.08,"reasoning":4},{"above":256000,"input":1.2,"output":3.6,"cached_input":0.24,"reasoning":12}],"context":997952,"efforts":"none low medium high","retires":"2027-03-01"}
dashscope qwen-plus-2025-01-25 {"tiers":[{"input":0.4,"output":1.2}],"context":129024,"efforts":"none low medium high","retires":"2027-03-01"}
dashscope qwen-plus-2025-04-28 {"tiers":[{"input":0.4,"output":1.2,"reasoning":4}],"context":129024,"efforts":"none low medium high","retires":"2027-03-01"}
dashscope qwen-plus-2025-07-14 {"tiers":[{"input":0.4,"output":1.2,"reasoning":4}],"context":129024,"efforts":"none low medium high","retires":"2027-03-01"}
dashscope qwen-plus-2025-07-28 {"tiers":[{"input":0.4,"output":1.2,"reasoning":4},{"above":256000,"input":1.2,"output":3.6,"reasoning":12}],"context":997952,"efforts":"none low medium high","retires":"2026-10-10"}
dashscope qwen-plus-2025-09-11 {"tiers":[{"input":0.4,"output":1.2,"reasoning":4},{"above":256000,"input":1.2,"output":3.6,"reasoning":12}],"context":997952,"efforts":"none low medium high","retires":"2026-10-10"}
dashscope qwen-plus-2025-12-01 {"tiers":[{"input":0.4,"output":1.2,"reasoning":4},{"above":256000,"input":1.2,"output":3.6,"reasoning":12}],"context":997952,"efforts":"none low medium high","retires":"2027-03-01"}
dashscope qwen-plus-latest {"tiers":[{"input":0.4,"output":1.2,"reasoning":4},{"above":256000,"input":1.2,"output":3.6,"reasoning":12}],"context":997952,"efforts":"none low medium high","retires":"2027-03-01"}
dashscope qwen-turbo {"tiers":[{"input":0.05,"output":0.2,"reasoning":0.5}],"context":129024,"efforts":"none low medium high","retires":"2026-10-10"}
dashscope qwen-turbo-2024-11-01 {"tiers":[{"input":0.05,"output":0.2}],"context":1000000,"efforts":"none low medium high","retires":"2026-05-13"}
dashscope qwen-turbo-2025-04-28 {"tiers":[{"input":0.05,"output":0.2,"reasoning":0.5}],"context":1000000,"efforts":"none low medium high","retires":"2026-05-13"}
dashscope qwen-turbo-latest {"tiers":[{"input":0.05,"output":0.2,"reasoning":0.5}],"context":1000000,"efforts":"none low medium high","retires":"2026-05-13"}
dashscope qwen3-30b-a3b {"context":129024,"efforts":"none low medium high","retires":"2026-10-10"}
dashscope qwen3-coder-flash {"tiers":[{"input":0.3,"output":1.5,"cached_input":0.06},{"above":32000,"input":0.5,"output":2.5,"cached_input":0.1},{"above":128000,"input":0.8,"output":4,"cached_input":0.16},{"above":256000,"input":1.6,"output":9.6,"cached_input":0.32}],"context":997952,"efforts":"none low medium high","retires":"2027-03-01"}
dashscope qwen3-coder-flash-2025-07-28 {"tiers":[{"input":0.3,"output":1.5},{"above":32000,"input":0.5,"output":2.5},{"above":128000,"input":0.8,"output":4},{"above":256000,"input":1.6,"output":9.6}],"context":997952,"efforts":"none low medium high","retires":"2027-03-01"}
dashscope qwen3-coder-plus {"tiers":[{"input":1,"output":5,"cached_input":0.1},{"above":32000,"input":1.8,"output":9,"cached_input":0.18},{"above":128000,"input":3,"output":15,"cached_input":0.3},{"above":256000,"input":6,"output":60,"cached_input":0.6}],"context":997952,"efforts":"none low medium high","retires":"2026-10-10"}
dashscope qwen3-coder-plus-2025-07-22 {"tiers":[{"input":1,"output":5},{"above":32000,"input":1.8,"output":9},{"above":128000,"input":3,"output":15},{"above":256000,"input":6,"output":60}],"context":997952,"efforts":"none low medium high","retires":"2026-10-10"}
dashscope qwen3-max {"tiers":[{"input":1.2,"output":6},{"above":32000,"input":2.4,"output":12},{"above":128000,"input":3,"output":15}],"context":258048,"efforts":"none low medium high","retires":"2026-10-10"}
dashscope qwen3-max-2026-01-23 {"tiers":[{"input":1.2,"output":6},{"above":32000,"input":2.4,"output":12},{"above":128000,"input":3,"output":15}],"context":258048,"efforts":"none low medium high","retires":"2026-10-10"}
dashscope qwen3-max-preview {"tiers":[{"input":1.2,"output":6},{"above":32000,"input":2.4,"output":12},{"above":128000,"input":3,"output":15}],"context":258048,"efforts":"none low medium high","retires":"2026-10-10"}
dashscope qwen3-next-80b-a3b-instruct {"tiers":[{"input":0.15,"output":1.2}],"context":262144,"retires":"2026-10-10"}
dashscope qwen3-next-80b-a3b-thinking {"tiers":[{"input":0.15,"output":1.2}],"context":262144,"efforts":"none low medium high","retires":"2026-10-10"}
dashscope qwen3-tts-flash {"task":"speech","each":0.00001,"retires":"2027-03-01"}
dashscope qwen3-vl-235b-a22b-instruct {"tiers":[{"input":0.4,"output":1.6}],"context":131072,"sees":true,"retires":"2026-10-10"}
dashscope qwen3-vl-235b-a22b-thinking {"tiers":[{"input":0.4,"output":4}],"context":131072,"sees":true,"efforts":"none low medium high","retires":"2026-10-10"}
dashscope qwen3-vl-32b-instruct {"tiers":[{"input":0.16,"output":0.64}],"context":131072,"sees":true,"retires":"2026-10-10"}
dashscope qwen3-vl-32b-thinking {"tiers":[{"input":0.16,"output":2.87}],"context":131072,"sees":true,"efforts":"none low medium high","retires":"2026-10-10"}
dashscope qwen3-vl-plus {"tiers":[{"input":0.2,"output":1.6,"cached_input":0.04},{"above":32000,"input":0.3,"output":2.4,"cached_input":0.06},{"above":128000,"input":0.6,"output":4.8,"cached_input":0.12}],"context":260096,"sees":true,"efforts":"none low medium high","retires":"2027-03-01"}
dashscope qwen3.5-flash {"tiers":[{"input":0.1,"output":0.4}],"context":991808,"sees":true,"efforts":"none low medium high","retires":"2027-03-01"}
dashscope qwen3.5-flash-2026-02-23 {"tiers":[{"input":0.1,"output":0.4}],"context":991808,"sees":true,"efforts":"none low medium high","retires":"2027-03-01"}
dashscope qwen3.5-plus {"tiers":[{"input":0.4,"output":2.4},{"above":256000,"input":0.5,"output":3}],"context":991808,"sees":true,"efforts":"none low medium high","retires":"2027-01-19"}
dashscope qwen3.5-plus-2026-02-15 {"tiers":[{"input":0.4,"output":2.4},{"above":256000,"input":0.5,"output":3}],"context":991808,"sees":true,"efforts":"none low medium high","retires":"2027-01-19"}
dashscope qwen3.5-plus-2026-04-20 {"tiers":[{"input":0.4,"output":2.4},{"above":256000,"input":0.5,"output":3}],"context":991808,"sees":true,"efforts":"none low medium high","retires":"2027-01-19"}
dashscope qwen3.6-flash {"tiers":[{"input":0.25,"output":1.5},{"above":256000,"input":1,"output":4}],"context":991808,"sees":true,"efforts":"none low medium high"}
dashscope qwen3.6-flash-2026-04-16 {"tiers":[{"input":0.25,"output":1.5},{"above":256000,"input":1,"output":4}],"context":991808,"sees":true,"efforts":"none low medium high"}
dashscope qwen3.6-plus {"tiers":[{"input":0.5,"output":3},{"above":256000,"input":2,"output":6}],"context":991808,"sees":true,"efforts":"none low medium high"}
dashscope qwen3.6-plus-2026-04-02 {"tiers":[{"input":0.5,"output":3},{"above":256000,"input":2,"output":6}],"context":991808,"sees":true,"efforts":"none low medium high"}
dashscope qwen3.7-flash {"tiers":[{"input":0.03,"output":0.13,"cached_input":0.006},{"above":32000,"input":0.1,"output":0.4,"cached_input":0.02},{"above":256000,"input":0.2,"output":0.8,"cached_input":0.04}],"context":991808,"sees":true,"efforts":"none low medium high"}
dashscope qwen3.7-flash-2026-07-15 {"tiers":[{"input":0.03,"output":0.13,"cached_input":0.006},{"above":32000,"input":0.1,"output":0.4,"cached_input":0.02},{"above":256000,"input":0.2,"output":0.8,"cached_input":0.04}],"context":991808,"sees":true,"efforts":"none low medium high"}
dashscope qwen3.7-max {"tiers":[{"input":2.5,"output":7.5,"cached_input":0.5}],"context":991808,"efforts":"none low medium high"}
dashscope qwen3.7-max-2026-05-20 {"tiers":[{"input":2.5,"output":7.5,"cached_input":0.5}],"context":991808,"efforts":"none low medium high"}
dashscope qwen3.7-max-2026-06-08 {"tiers":[{"input":2.5,"output":7.5,"cached_input":0.5}],"context":991808,"sees":true,"efforts":"none low medium high"}
dashscope qwen3.7-plus {"tiers":[{"input":0.4,"output":1.6,"cached_input":0.08},{"above":256000,"input":1.2,"output":4.8,"cached_input":0.24}],"context":991808,"sees":true,"efforts":"none low medium high"}
dashscope qwen3.7-plus-2026-05-26 {"tiers":[{"input":0.4,"output":1.6,"cached_input":0.08},{"above":256000,"input":1.2,"output":4.8,"cached_input":0.24}],"context":991808,"sees":true,"efforts":"none low medium high"}
dashscope qwen3.8-flash {"tiers":[{"input":0.15,"output":0.47,"cached_input":0.016}],"context":991808,"sees":true,"efforts":"none low medium high"}
dashscope qwen3.8-max {"tiers":[{"input":2,"output":6,"cached_input":0.25}],"context":991808,"sees":true,"efforts":"none low medium high"}
dashscope qwen3.8-omni-flash {"tiers":[{"input":0.15,"output":0.47,"cached_input":0.016}],"context":991808,"sees":true,"efforts":"none low medium high"}
dashscope qwen4-max {"tiers":[{"input":1.5,"output":4.5,"cached_input":0.075}],"context":991808,"sees":true,"efforts":"none low medium high"}
dashscope qwq-plus {"tiers":[{"input":0.8,"output":2.4}],"context":98304,"efforts":"none low medium high","retires":"2026-10-10"}
deepseek deepseek-chat {"tiers":[{"input":0.28,"output":0.42,"cached_input":0.028}],"context":131072,"retires":"2026-07-24","successor":"deepseek-v4-flash"}
deepseek deepseek-coder {"tiers":[{"input":0.14,"output":0.28,"cached_input":0.014}],"context":128000}
deepseek deepseek-flash {"tiers":[{"input":0.3,"output":1.2,"cached_input":0.006}],"context":1000000,"sees":true,"efforts":"none low medium high"}
deepseek deepseek-r1 {"tiers":[{"input":0.55,"output":2.19,"cached_input":0.14}],"context":65536,"efforts":"none low medium high"}
deepseek deepseek-reasoner {"tiers":[{"input":0.28,"output":0.42,"cached_input":0.028}],"context":131072,"efforts":"none low medium high","retires":"2026-07-24","successor":"deepseek-v4-flash"}
deepseek deepseek-v3 {"tiers":[{"input":0.27,"output":1.1,"cached_input":0.07}],"context":65536}
deepseek deepseek-v3.2 {"tiers":[{"input":0.28,"output":0.4,"cached_input":0.028}],"context":163840,"efforts":"none low medium high"}
deepseek deepseek-v4-flash {"tiers":[{"input":0.3,"output":1.2,"cached_input":0.006}],"context":1000000,"sees":true,"efforts":"none low medium high","retires":"2026-09-10","successor":"deepseek-flash"}
deepseek deepseek-v4-flash-vision-exp {"tiers":[{"input":0.3,"output":1.2,"cached_input":0.006}],"context":1000000,"sees":true,"efforts":"none low medium high","retires":"2026-09-10","successor":"deepseek-flash"}
deepseek deepseek-v4-pro {"tiers":[{"input":1.32,"output":3.96,"cached_input":0.044}],"context":1000000,"sees":false,"efforts":"none low medium high"}
gemini deep-research-max-preview-04-2026 {"tiers":[{"input":2,"output":12}],"context":1048576,"sees":true,"efforts":"low medium high"}
gemini deep-research-preview-04-2026 {"tiers":[{"input":2,"output":12}],"context":1048576,"sees":true,"efforts":"low medium high"}
gemini deep-research-pro-preview-12-2025 {"tiers":[{"input":2,"output":12}],"context":1048576,"sees":true,"efforts":"low medium high","retires":"2026-10-23","successor":"deep-research-preview-04-2026"}
gemini gemini-2.5-computer-use-preview-10-2025 {"tiers":[{"input":1.25,"output":10},{"above":200000,"input":2.5,"output":15}],"context":128000,"sees":true,"efforts":"low medium high","retires":"2026-07-28","successor":"gemini-3.8-flash"}
gemini gemini-2.5-flash {"tiers":[{"input":0.3,"output":2.5,"cached_input":0.03}],"context":1048576,"sees":true,"efforts":"low medium high","retires":"2026-12-01","successor":"gemini-3.5-flash-lite"}
gemini gemini-2.5-flash-image {"task":"image","tiers":[{"input":0.3,"output":30,"cached_input":0.03}],"each":0.039,"retires":"2027-03-15","successor":"gemini-3.1-flash-lite-image"}
gemini gemini-2.5-flash-lite {"tiers":[{"input":0.1,"output":0.4,"cached_input":0.01}],"context":1048576,"sees":true,"efforts":"low medium high"}
gemini gemini-2.5-flash-preview-tts {"task":"speech","retires":"2026-12-18","successor":"gemini-3.8-flash-tts"}
gemini gemini-2.5-pro {"tiers":[{"input":1.25,"output":10,"cached_input":0.125},{"above":200000,"input":2.5,"output":15,"cached_input":0.25}],"context":1048576,"sees":true,"efforts":"low medium high","retires":"2026-12-01","successor":"gemini-3.8-flash"}
gemini gemini-2.5-pro-preview-tts {"tiers":[{"input":1,"output":20,"cached_input":0.125}],"context":8192,"sees":false,"retires":"2026-12-18"}
gemini gemini-3-flash-preview {"tiers":[{"input":0.5,"output":3,"cached_input":0.05}],"context":1048576,"sees":true,"efforts":"low medium high","successor":"gemini-3.6-flash"}
gemini gemini-3-pro-image {"task":"image","tiers":[{"input":2,"output":120}],"each":0.134}
gemini gemini-3-pro-image-preview {"task":"image","tiers":[{"input":2,"output":120}],"each":0.134,"retires":"2026-06-25","successor":"gemini-3-pro-image"}
gemini gemini-3.1-flash-image {"task":"image","tiers":[{"input":0.5,"output":60}],"each":0.045,"successor":"gemini-nano-banana-3"}
gemini gemini-3.1-flash-image-preview {"task":"image","tiers":[{"input":0.5,"output":60}],"each":0.045,"retires":"2026-06-25","successor":"gemini-nano-banana-3"}
gemini gemini-3.1-flash-lite {"tiers":[{"input":0.25,"output":1.5,"cached_input":0.025}],"context":1048576,"sees":true,"efforts":"low medium high","retires":"2027-05-07","successor":"gemini-3.5-flash-lite"}
gemini gemini-3.1-flash-lite-image {"task":"image","tiers":[{"input":0.25,"output":30}],"each":0.0336}
gemini gemini-3.1-flash-lite-preview {"tiers":[{"input":0.25,"output":1.5,"cached_input":0.025}],"context":1048576,"sees":true,"efforts":"low medium high","retires":"2026-05-25","successor":"gemini-3.1-flash-lite"}
gemini gemini-3.1-flash-tts-preview {"task":"speech","retires":"2026-12-18","successor":"gemini-3.8-flash-tts"}
gemini gemini-3.1-pro-preview {"tiers":[{"input":2,"output":12,"cached_input":0.2},{"above":200000,"input":4,"output":18,"cached_input":0.4}],"context":1048576,"sees":true,"efforts":"low medium high"}
gemini gemini-3.1-pro-preview-customtools {"tiers":[{"input":2,"output":12,"cached_input":0.2},{"above":200000,"input":4,"output":18,"cached_input":0.4}],"context":1048576,"sees":true,"efforts":"low medium high"}
gemini gemini-3.5-flash {"tiers":[{"input":1.5,"output":9,"cached_input":0.15}],"context":1048576,"sees":true,"efforts":"low medium high","successor":"gemini-3.6-flash"}
gemini gemini-3.5-flash-lite {"tiers":[{"input":0.3,"output":2.5,"cached_input":0.03}],"context":1048576,"sees":true,"efforts":"low medium high"}
gemini gemini-3.5-transcribe {"task":"transcription","successor":"gemini-transcribe-1"}
gemini gemini-3.5-transcribe-live {"task":"transcription","successor":"gemini-transcribe-live-1"}
gemini gemini-3.6-flash {"tiers":[{"input":0.75,"output":3.75,"cached_input":0.075}],"context":1048576,"sees":true,"efforts":"low medium high"}
gemini gemini-3.7-flash {"tiers":[{"input":0.75,"output":3.75,"cached_input":0.075}],"context":1048576,"sees":true,"efforts":"low medium high","successor":"gemini-3.8-flash"}
gemini gemini-3.8-flash {"tiers":[{"input":0.75,"output":3.75,"cached_input":0.075}],"context":1048576,"sees":true,"efforts":"low medium high"}
gemini gemini-3.8-flash-lite-tts {"task":"speech"}
gemini gemini-3.8-flash-tts {"task":"speech"}
gemini gemini-4-argon {"tiers":[{"input":4,"output":20,"cached_input":0.2}],"context":1048576,"sees":true,"efforts":"low medium high","retires":"2026-12-15","successor":"gemini-4-carbon"}
gemini gemini-4-carbon {"tiers":[{"input":4,"output":20,"cached_input":0.2}],"context":1048576,"sees":true,"efforts":"low medium high"}
gemini gemini-4-hydrogen {"tiers":[{"input":1.5,"output":7.5,"cached_input":0.075}],"context":1048576,"sees":true,"efforts":"low medium high xhigh"}
gemini gemini-4-neon {"tiers":[{"input":3,"output":15,"cached_input":0.15}],"context":1048576,"sees":true,"efforts":"low medium high xhigh"}
gemini gemini-embedding-001 {"task":"embedding","tiers":[{"input":0.15,"output":0}],"retires":"2028-05-14","successor":"gemini-embedding-2"}
gemini gemini-embedding-2 {"task":"embedding","tiers":[{"input":0.2,"output":0}]}
gemini gemini-embedding-2-preview {"task":"embedding","tiers":[{"input":0.2,"output":0}],"retires":"2026-11-06","successor":"gemini-embedding-2"}
gemini gemini-exp-1114 {"tiers":[{"input":0,"output":0},{"above":128000,"input":0,"output":0}],"context":1048576,"sees":true}
gemini gemini-exp-1206 {"tiers":[{"input":0.3,"output":2.5,"cached_input":0.03}],"context":1048576,"sees":true,"efforts":"low medium high"}
gemini gemini-flash-latest {"tiers":[{"input":0.75,"output":3.75,"cached_input":0.075}],"context":1048576,"sees":true,"efforts":"low medium high"}
gemini gemini-flash-lite-latest {"tiers":[{"input":0.3,"output":2.5,"cached_input":0.03}],"context":1048576,"sees":true,"efforts":"low medium high"}
gemini gemini-gemma-2-27b-it {"tiers":[{"input":0.35,"output":1.05}],"context":8192,"sees":true}
gemini gemini-gemma-2-9b-it {"tiers":[{"input":0.35,"output":1.05}],"context":8192,"sees":true}
gemini gemini-nano-banana-2.1 {"task":"image","tiers":[{"input":1.5,"output":30}],"each":0.0336}
gemini gemini-nano-banana-3 {"task":"image","tiers":[{"input":1.5,"output":30}],"each":0.0336}
gemini gemini-omni-1.1-flash {"tiers":[{"input":1.5,"output":9}],"context":131072,"sees":true,"efforts":"low medium high","retires":"2026-12-10","successor":"gemini-omni-1.2-flash"}
gemini gemini-omni-1.2-flash {"tiers":[{"input":1.5,"output":9}],"context":131072,"sees":true,"efforts":"low medium high"}
gemini gemini-omni-flash-preview {"tiers":[{"input":1.5,"output":9}],"context":131072,"sees":true,"efforts":"low medium high","retires":"2026-10-22","successor":"gemini-omni-1.2-flash"}
gemini gemini-pro-latest {"tiers":[{"input":2,"output":12,"cached_input":0.2},{"above":200000,"input":4,"output":18,"cached_input":0.4}],"context":1048576,"sees":true,"efforts":"low medium high"}
gemini gemini-robotics-er-2-preview {"tiers":[{"input":1,"output":5,"cached_input":0.1}],"context":131072,"sees":true,"efforts":"low medium high"}
gemini gemini-robotics-er-2-streaming-preview {"tiers":[{"input":1,"output":5}],"context":131072,"sees":true,"efforts":"low medium high"}
gemini gemini-transcribe-1 {"task":"transcription"}
gemini gemini-transcribe-live-1 {"task":"transcription"}
gemini gemma-3-27b-it {"tiers":[{"input":0,"output":0},{"above":128000,"input":0,"output":0}],"context":131072,"sees":true}
gemini gemma-4-26b-a4b-it {"tiers":[{"input":0,"output":0}],"context":262144,"sees":true,"efforts":"low medium high"}
gemini gemma-4-31b-it {"tiers":[{"input":0,"output":0}],"context":262144,"sees":true,"efforts":"low medium high"}
gemini genie-4 {"tiers":[{"input":1.5,"output":9}],"context":1048576,"sees":true}
gemini learnlm-1.5-pro-experimental {"tiers":[{"input":0,"output":0},{"above":128000,"input":0,"output":0}],"context":32767,"sees":true}
gemini lyria-3-clip-preview {"tiers":[{"input":0,"output":0}],"context":131072,"sees":false}
gemini lyria-3-pro-preview {"tiers":[{"input":0,"output":0}],"context":131072,"sees":false,"successor":"lyria-3.5"}
gemini lyria-3.5 {"tiers":[{"input":0,"output":0}],"context":131072,"sees":false}
gemini lyria-3.5-clip-preview {"tiers":[{"input":0,"output":0}],"context":131072,"sees":false}
gemini lyria-3.5-pro-preview {"tiers":[{"input":0,"output":0}],"context":131072,"sees":false}
gemini lyria-realtime-exp {"tiers":[{"input":0,"output":0}],"context":1048576,"sees":false,"retires":"2026-12-15"}
gemini nano-banana-pro-preview {"task":"image","tiers":[{"input":2,"output":120}],"each":0.134}
groq canopylabs/orpheus-arabic-saudi {"task":"speech","each":0.00004}
groq canopylabs/orpheus-v1-english {"task":"speech","each":0.000022}
groq meta-llama/llama-prompt-guard-2-22m {"tiers":[{"input":0.03,"output":0.03}],"context":512}
groq meta-llama/llama-prompt-guard-2-86m {"tiers":[{"input":0.04,"output":0.04}],"context":512}
groq meta-models/muse-spark-open {"context":131072,"sees":true,"efforts":"low medium high"}
groq minimaxai/minimax-m2.7 {"context":196608,"efforts":"low medium high"}
groq openai/gpt-oss-120b {"tiers":[{"input":0.33,"output":0.71,"cached_input":0.165}],"context":131072,"efforts":"low medium high"}
groq openai/gpt-oss-20b {"tiers":[{"input":0.17,"output":0.36,"cached_input":0.09}],"context":131072,"efforts":"low medium high"}
groq openai/gpt-oss-safeguard-20b {"tiers":[{"input":0.17,"output":0.36,"cached_input":0.09}],"context":131072,"efforts":"low medium high"}
groq qwen/qwen3.8-27b {"tiers":[{"input":0.8,"output":4}],"context":131072,"sees":true,"efforts":"low medium high"}
groq whisper-large-v3 {"task":"transcription","each":0.00003083}
groq whisper-large-v3-turbo {"task":"transcription","each":0.00001111}
minimax MiniMax-H3-Image {"task":"image","tiers":[{"input":2.3,"output":3.8}]}
minimax MiniMax-H3-Image-Highspeed {"task":"image","tiers":[{"input":2.3,"output":7.6}]}
minimax MiniMax-M2 {"tiers":[{"input":0.3,"output":1.2,"cached_input":0.03}],"context":200000,"efforts":"none low medium high"}
minimax MiniMax-M2.1 {"tiers":[{"input":0.3,"output":1.2,"cached_input":0.03}],"context":1000000,"efforts":"none low medium high"}
minimax MiniMax-M2.1-lightning {"tiers":[{"input":0.3,"output":2.4,"cached_input":0.03}],"context":1000000,"efforts":"none low medium high"}
minimax MiniMax-M2.5 {"tiers":[{"input":0.3,"output":1.2,"cached_input":0.03}],"context":1000000,"efforts":"none low medium high"}
minimax MiniMax-M2.5-lightning {"tiers":[{"input":0.3,"output":2.4,"cached_input":0.03}],"context":1000000,"efforts":"none low medium high"}
minimax MiniMax-M3 {"tiers":[{"input":0.3,"output":1.2,"cached_input":0.06},{"above":512000,"input":0.6,"output":2.4,"cached_input":0.12}],"context":1000000,"sees":true,"efforts":"none low medium high"}
minimax MiniMax-M3.1-Flash {"tiers":[{"input":0.15,"output":0.6,"cached_input":0.015}],"context":1000000,"sees":true,"efforts":"low medium high xhigh max"}
minimax speech-02-hd {"task":"speech","each":0.0001}
minimax speech-02-turbo {"task":"speech","each":0.00006}
minimax speech-2.6-hd {"task":"speech","each":0.0001}
minimax speech-2.6-turbo {"task":"speech","each":0.00006}
mistral codestral-2508 {"tiers":[{"input":0.3,"output":0.9,"cached_input":0.03}],"context":128000,"retires":"2026-12-31"}
mistral codestral-embed {"task":"embedding","tiers":[{"input":0.15,"output":0,"cached_input":0.015}]}
mistral codestral-embed-2505 {"task":"embedding","tiers":[{"input":0.15,"output":0,"cached_input":0.015}]}
mistral codestral-latest {"tiers":[{"input":0.3,"output":0.9,"cached_input":0.03}],"context":128000,"retires":"2026-12-31"}
mistral codestral-mamba-latest {"tiers":[{"input":0.25,"output":0.25,"cached_input":0.025}],"context":256000}
mistral deepseek-v4-1-flash-1017 {"tiers":[{"input":0.3,"output":1.2,"cached_input":0.007}],"context":1048576,"sees":true,"efforts":"low medium high"}
mistral devstral-latest {"tiers":[{"input":0.4,"output":2,"cached_input":0.04}],"context":256000,"efforts":"none high","retires":"2026-07-31","successor":"mistral-medium-3-5"}
mistral devstral-medium-latest {"tiers":[{"input":0.4,"output":2,"cached_input":0.04}],"context":256000,"efforts":"none high","retires":"2026-07-31","successor":"mistral-medium-3-5"}
mistral devstral-small-latest {"tiers":[{"input":0.1,"output":0.3,"cached_input":0.01}],"context":256000,"efforts":"none high","retires":"2026-03-31","successor":"mistral-medium-3-5"}
mistral glm-5-2 {"tiers":[{"input":1.4,"output":4.4,"cached_input":0.14}],"context":1048576,"efforts":"none minimal low medium high xhigh max","retires":"2026-10-31","successor":"zai-glm-5-3"}
mistral glm-5-latest {"tiers":[{"input":1.4,"output":4.4,"cached_input":0.14}],"context":1048576}
mistral labs-leanstral-1-5 {"tiers":[{"input":0,"output":0}],"context":262144,"sees":true,"efforts":"low medium high","retires":"2026-09-30","successor":"labs-leanstral-1-5-1"}
mistral labs-leanstral-1-5-1 {"tiers":[{"input":0,"output":0}],"context":262144,"sees":true,"efforts":"low medium high"}
mistral magistral-medium-latest {"tiers":[{"input":1.5,"output":7.5,"cached_input":0.15}],"context":262144,"sees":true,"efforts":"none high","retires":"2026-07-31","successor":"mistral-medium-3-5"}
mistral magistral-small-latest {"tiers":[{"input":0.15,"output":0.6,"cached_input":0.015}],"context":262144,"sees":true,"efforts":"none high","retires":"2026-07-31","successor":"mistral-small-2603"}
mistral ministral-14b-2512 {"tiers":[{"input":0.2,"output":0.2,"cached_input":0.02}],"context":262144,"sees":true}
mistral ministral-14b-latest {"tiers":[{"input":0.2,"output":0.2,"cached_input":0.02}],"context":262144,"sees":true}
mistral ministral-3-14b-2512 {"tiers":[{"input":0.2,"output":0.2,"cached_input":0.02}],"context":262144,"sees":true}
mistral ministral-3-3b-2512 {"tiers":[{"input":0.1,"output":0.1,"cached_input":0.01}],"context":131072,"sees":true}
mistral ministral-3-8b-2512 {"tiers":[{"input":0.15,"output":0.15,"cached_input":0.015}],"context":262144,"sees":true}
mistral ministral-3b-2512 {"tiers":[{"input":0.1,"output":0.1,"cached_input":0.01}],"context":262144,"sees":true}
mistral ministral-3b-latest {"tiers":[{"input":0.1,"output":0.1,"cached_input":0.01}],"context":262144,"sees":true}
mistral ministral-8b-2512 {"tiers":[{"input":0.15,"output":0.15,"cached_input":0.015}],"context":262144,"sees":true}
mistral ministral-8b-latest {"tiers":[{"input":0.15,"output":0.15,"cached_input":0.015}],"context":262144,"sees":true}
mistral mistral-code-agent-latest {"tiers":[{"input":0.4,"output":2,"cached_input":0.04}],"context":256000,"efforts":"none high"}
mistral mistral-code-fim-latest {"tiers":[{"input":0.3,"output":0.9,"cached_input":0.03}],"context":128000,"retires":"2026-12-31"}
mistral mistral-code-latest {"tiers":[{"input":0.3,"output":0.9,"cached_input":0.03}],"context":128000,"retires":"2026-12-31"}
mistral mistral-embed {"task":"embedding","tiers":[{"input":0.1,"output":0,"cached_input":0.01}]}
mistral mistral-embed-2312 {"task":"embedding","tiers":[{"input":0.1,"output":0,"cached_input":0.01}]}
mistral mistral-large-2512 {"tiers":[{"input":0.5,"output":1.5,"cached_input":0.05}],"context":262144,"sees":true,"retires":"2027-04-30","successor":"mistral-large-4"}
mistral mistral-large-3 {"tiers":[{"input":0.5,"output":1.5,"cached_input":0.05}],"context":262144,"sees":true}
mistral mistral-large-4 {"tiers":[{"input":0.7,"output":2.1,"cached_input":0.07}],"context":1048576,"sees":true,"efforts":"low medium high"}
mistral mistral-large-4-0 {"tiers":[{"input":0.7,"output":2.1,"cached_input":0.07}],"context":1048576,"sees":true,"efforts":"low medium high"}
mistral mistral-large-latest {"tiers":[{"input":0.7,"output":2.1,"cached_input":0.07}],"context":1048576,"sees":true,"efforts":"low medium high"}
mistral mistral-medium {"tiers":[{"input":1.5,"output":7.5,"cached_input":0.15}],"context":262144,"sees":true,"efforts":"none high","retires":"2027-04-30","successor":"mistral-large-4"}
mistral mistral-medium-2604 {"tiers":[{"input":1.5,"output":7.5,"cached_input":0.15}],"context":262144,"sees":true,"efforts":"none high","retires":"2027-04-30","successor":"mistral-large-4"}
mistral mistral-medium-3 {"tiers":[{"input":1.5,"output":7.5,"cached_input":0.15}],"context":262144,"sees":true,"efforts":"none high","retires":"2027-04-30","successor":"mistral-large-4"}
mistral mistral-medium-3-5 {"tiers":[{"input":1.5,"output":7.5,"cached_input":0.15}],"context":262144,"sees":true,"efforts":"none high","retires":"2027-04-30","successor":"mistral-large-4"}
mistral mistral-medium-3.5 {"tiers":[{"input":1.5,"output":7.5,"cached_input":0.15}],"context":262144,"sees":true,"efforts":"none high","retires":"2027-04-30","successor":"mistral-large-4"}
mistral mistral-medium-latest {"tiers":[{"input":1.5,"output":7.5,"cached_input":0.15}],"context":262144,"sees":true,"efforts":"none high","retires":"2027-04-30","successor":"mistral-large-4"}
mistral mistral-small {"tiers":[{"input":0.1,"output":0.3,"cached_input":0.01}],"context":32000,"efforts":"none high"}
mistral mistral-small-2603 {"tiers":[{"input":0.15,"output":0.6,"cached_input":0.015}],"context":262144,"sees":true,"efforts":"none high"}
mistral mistral-small-latest {"tiers":[{"input":0.15,"output":0.6,"cached_input":0.015}],"context":262144,"sees":true,"efforts":"none high"}
mistral mistral-tiny {"tiers":[{"input":0.25,"output":0.25,"cached_input":0.025}],"context":32000}
mistral mistral-vibe-cli-fast {"tiers":[{"input":0.15,"output":0.6,"cached_input":0.015}],"context":262144,"sees":true,"efforts":"none high"}
mistral mistral-vibe-cli-latest {"tiers":[{"input":1.5,"output":7.5,"cached_input":0.15}],"context":262144,"sees":true,"efforts":"none high","retires":"2027-04-30","successor":"mistral-large-4"}
mistral mistral-vibe-cli-with-tools {"tiers":[{"input":1.5,"output":7.5,"cached_input":0.15}],"context":262144,"sees":true,"efforts":"none high","retires":"2027-04-30","successor":"mistral-large-4"}
mistral open-mistral-nemo {"tiers":[{"input":0.3,"output":0.3,"cached_input":0.03}],"context":128000,"retires":"2026-07-31","successor":"ministral-8b-2512"}
mistral pixtral-large-latest {"tiers":[{"input":2,"output":6,"cached_input":0.2}],"context":128000,"sees":true,"retires":"2026-05-31","successor":"mistral-medium-3-5"}
mistral voxtral-mini-2602 {"task":"transcription","each":0.00005,"retires":"2027-04-30","successor":"voxtral-mini-transcribe-3-0"}
mistral voxtral-mini-latest {"task":"transcription","each":0.00005,"retires":"2027-04-30","successor":"voxtral-mini-transcribe-3-0"}
mistral voxtral-mini-realtime-2602 {"task":"transcription","each":0.0001,"retires":"2027-04-30","successor":"voxtral-mini-transcribe-realtime-3-0"}
mistral voxtral-mini-realtime-latest {"task":"transcription","each":0.0001,"retires":"2027-04-30","successor":"voxtral-mini-transcribe-realtime-3-0"}
mistral voxtral-mini-transcribe-3 {"task":"transcription","each":0.0000583333}
mistral voxtral-mini-transcribe-3-0 {"task":"transcription","each":0.0000583333}
mistral voxtral-mini-transcribe-latest {"task":"transcription","each":0.0000583333}
mistral voxtral-mini-transcribe-realtime-2602 {"task":"transcription","each":0.0001,"retires":"2027-04-30","successor":"voxtral-mini-transcribe-realtime-3-0"}
mistral voxtral-mini-transcribe-realtime-3 {"task":"transcription","each":0.000133333}
mistral voxtral-mini-transcribe-realtime-3-0 {"task":"transcription","each":0.000133333}
mistral voxtral-mini-transcribe-realtime-latest {"task":"transcription","each":0.000133333}
mistral voxtral-mini-tts-2603 {"task":"speech","each":0.000016,"retires":"2027-04-30","successor":"voxtral-mini-tts-3-0"}
mistral voxtral-mini-tts-3 {"task":"speech","each":0.000013}
mistral voxtral-mini-tts-3-0 {"task":"speech","each":0.000013}
mistral voxtral-mini-tts-latest {"task":"speech","each":0.000013}
mistral voxtral-small-2507 {"tiers":[{"input":0.1,"output":0.3,"cached_input":0.01}],"context":32768}
mistral voxtral-small-latest {"tiers":[{"input":0.1,"output":0.3,"cached_input":0.01}],"context":32768}
mistral voxtral-small-transcribe-3 {"task":"transcription","each":0.0000666667}
mistral voxtral-small-transcribe-3-0 {"task":"transcription","each":0.0000666667}
mistral voxtral-small-transcribe-latest {"task":"transcription","each":0.0000666667}
mistral zai-glm-5 {"tiers":[{"input":1.4,"output":4.4,"cached_input":0.14}],"context":1048576,"efforts":"low high max"}
mistral zai-glm-5-2 {"tiers":[{"input":1.4,"output":4.4,"cached_input":0.14}],"context":1048576,"efforts":"none minimal low medium high xhigh max","retires":"2026-10-31","successor":"zai-glm-5-3"}
mistral zai-glm-5-3 {"tiers":[{"input":1.4,"output":4.4,"cached_input":0.14}],"context":1048576,"efforts":"low high max"}
mistral zai-glm-5-3-flash {"tiers":[{"input":0.15,"output":0.5,"cached_input":0.03}],"context":1048576,"sees":true,"efforts":"low high max"}
mistral zai-glm-5-4 {"tiers":[{"input":1.4,"output":4.4,"cached_input":0.14}],"context":1048576,"sees":true,"efforts":"low high max"}
mistral zai-glm-latest {"tiers":[{"input":1.4,"output":4.4,"cached_input":0.14}],"context":1048576,"efforts":"low high max"}
moonshot kimi-k2.5 {"tiers":[{"input":0.6,"output":3,"cached_input":0.1}],"context":262144,"sees":true,"efforts":"none low medium high","retires":"2026-08-31","successor":"kimi-k3.1-pro"}
moonshot kimi-k2.6 {"tiers":[{"input":0.95,"output":4,"cached_input":0.16}],"context":262144,"sees":true,"efforts":"none low medium high"}
moonshot kimi-k2.7-code {"tiers":[{"input":0.95,"output":4,"cached_input":0.19}],"context":262144,"sees":true,"efforts":"none low medium high"}
moonshot kimi-k3 {"tiers":[{"input":3,"output":15,"cached_input":0.3}],"context":1048576,"sees":true,"efforts":"low high max"}
moonshot kimi-k3.1-pro {"tiers":[{"input":2,"output":10,"cached_input":0.2}],"context":1048576,"sees":true,"efforts":"low high max"}
moonshot kimi-k3.1-pro-highspeed {"tiers":[{"input":4,"output":20,"cached_input":0.2}],"context":1048576,"sees":true,"efforts":"low high max"}
moonshot moonshot-v1-128k {"tiers":[{"input":2,"output":5}],"context":131072,"retires":"2026-08-31","successor":"kimi-k3.1-pro"}
moonshot moonshot-v1-128k-vision-preview {"tiers":[{"input":2,"output":5}],"context":131072,"sees":true,"retires":"2026-08-31","successor":"kimi-k3.1-pro"}
moonshot moonshot-v1-32k {"tiers":[{"input":1,"output":3}],"context":32768,"retires":"2026-08-31","successor":"kimi-k3.1-pro"}
moonshot moonshot-v1-32k-vision-preview {"tiers":[{"input":1,"output":3}],"context":32768,"sees":true,"retires":"2026-08-31","successor":"kimi-k3.1-pro"}
moonshot moonshot-v1-8k {"tiers":[{"input":0.2,"output":2}],"context":8192,"retires":"2026-08-31","successor":"kimi-k3.1-pro"}
moonshot moonshot-v1-8k-vision-preview {"tiers":[{"input":0.2,"output":2}],"context":8192,"sees":true,"retires":"2026-08-31","successor":"kimi-k3.1-pro"}
moonshot moonshot-v1-auto {"tiers":[{"input":2,"output":5}],"context":131072,"retires":"2026-08-31","successor":"kimi-k3.1-pro"}
openai chat-latest {"tiers":[{"input":5,"output":30,"cached_input":0.5}],"context":272000,"sees":true,"efforts":"medium"}
openai chatgpt-image-latest {"task":"image","tiers":[{"input":5,"output":32,"cached_input":1.25}],"retires":"2026-12-01","successor":"gpt-image-2.6-sunburst"}
openai computer-use-preview {"tiers":[{"input":3,"output":12}],"context":8192,"sees":true,"efforts":"low medium high","retires":"2026-07-23","successor":"gpt-5.6-terra"}
openai computer-use-preview-2025-03-11 {"tiers":[{"input":3,"output":12}],"context":8192,"sees":true,"efforts":"low medium high","retires":"2026-07-23","successor":"gpt-5.6-terra"}
openai container {}
openai daybreak-blue-latest {"tiers":[{"input":5,"output":30,"cached_input":0.5},{"above":272000,"input":10,"output":45,"cached_input":1}],"context":922000,"sees":true,"efforts":"low medium high"}
openai daybreak-red-latest {"tiers":[{"input":12.5,"output":75,"cached_input":1.25},{"above":272000,"input":25,"output":112.5,"cached_input":2.5}],"context":272000,"sees":true,"efforts":"low medium high"}
openai ft:gpt-3.5-turbo {"tiers":[{"input":3,"output":6}],"context":16385,"retires":"2026-10-23","successor":"gpt-5.6-terra"}
openai ft:gpt-3.5-turbo-0125 {"tiers":[{"input":3,"output":6}],"context":16385,"retires":"2026-10-23","successor":"gpt-5.6-terra"}
openai ft:gpt-3.5-turbo-0613 {"tiers":[{"input":3,"output":6}],"context":4096,"retires":"2026-10-23","successor":"ft:gpt-3.5-turbo"}
openai ft:gpt-3.5-turbo-1106 {"tiers":[{"input":3,"output":6}],"context":16385,"retires":"2026-09-28","successor":"gpt-5.6-terra"}
openai ft:gpt-4-0613 {"tiers":[{"input":30,"output":60}],"context":8192,"retires":"2026-10-23","successor":"gpt-5.6-sol"}
openai ft:gpt-4.1-2025-04-14 {"tiers":[{"input":3,"output":12,"cached_input":0.75}],"context":1047576,"retires":"2027-01-14","successor":"gpt-6-luna"}
openai ft:gpt-4.1-mini-2025-04-14 {"tiers":[{"input":0.8,"output":3.2,"cached_input":0.2}],"context":1047576,"retires":"2027-01-14","successor":"gpt-6-luna"}
openai ft:gpt-4.1-nano-2025-04-14 {"tiers":[{"input":0.2,"output":0.8,"cached_input":0.05}],"context":1047576,"retires":"2026-10-23","successor":"gpt-5.6-luna"}
openai ft:gpt-4o-2024-08-06 {"tiers":[{"input":3.75,"output":15,"cached_input":1.875}],"context":128000,"sees":true,"retires":"2027-01-14","successor":"gpt-6-luna"}
openai ft:gpt-4o-2024-11-20 {"tiers":[{"input":3.75,"output":15}],"context":128000,"retires":"2027-01-14","successor":"gpt-6-luna"}
openai ft:gpt-4o-mini-2024-07-18 {"tiers":[{"input":0.3,"output":1.2,"cached_input":0.15}],"context":128000,"retires":"2027-01-14","successor":"gpt-6-luna"}
openai ft:o4-mini-2025-04-16 {"tiers":[{"input":4,"output":16,"cached_input":1}],"context":200000,"efforts":"low medium high","retires":"2026-10-23","successor":"gpt-5.6-terra"}
openai gpt-3.5-turbo {"tiers":[{"input":0.5,"output":1.5}],"context":16385,"retires":"2026-10-23","successor":"gpt-5.6-terra"}
openai gpt-3.5-turbo-0125 {"tiers":[{"input":0.5,"output":1.5}],"context":16385,"retires":"2026-10-23","successor":"gpt-5.6-terra"}
openai gpt-3.5-turbo-1106 {"tiers":[{"input":1,"output":2}],"context":16385,"retires":"2026-09-28","successor":"gpt-5.6-terra"}
openai gpt-3.5-turbo-16k {"tiers":[{"input":3,"output":4}],"context":16385,"retires":"2026-10-23","successor":"gpt-5.6-terra"}
openai gpt-4 {"tiers":[{"input":30,"output":60}],"context":8192,"retires":"2026-10-23","successor":"gpt-5.6-sol"}
openai gpt-4-0613 {"tiers":[{"input":30,"output":60}],"context":8192,"retires":"2026-10-23","successor":"gpt-5.6-sol"}
openai gpt-4-1106-preview {"tiers":[{"input":10,"output":30}],"context":128000,"retires":"2026-10-23","successor":"gpt-5.6-sol"}
openai gpt-4-turbo {"tiers":[{"input":10,"output":30}],"context":128000,"sees":true,"retires":"2026-10-23","successor":"gpt-5.6-sol"}
openai gpt-4-turbo-2024-04-09 {"tiers":[{"input":10,"output":30}],"context":128000,"sees":true,"retires":"2026-10-23","successor":"gpt-5.6-sol"}
openai gpt-4.1 {"tiers":[{"input":2,"output":8,"cached_input":0.5}],"context":1047576,"sees":true,"retires":"2027-01-14","successor":"gpt-6-luna"}
openai gpt-4.1-2025-04-14 {"tiers":[{"input":2,"output":8,"cached_input":0.5}],"context":1047576,"sees":true,"retires":"2027-01-14","successor":"gpt-6-luna"}
openai gpt-4.1-mini {"tiers":[{"input":0.4,"output":1.6,"cached_input":0.1}],"context":1047576,"sees":true,"retires":"2027-01-14","successor":"gpt-6-luna"}
openai gpt-4.1-mini-2025-04-14 {"tiers":[{"input":0.4,"output":1.6,"cached_input":0.1}],"context":1047576,"sees":true,"retires":"2027-01-14","successor":"gpt-6-luna"}
openai gpt-4.1-nano {"tiers":[{"input":0.1,"output":0.4,"cached_input":0.025}],"context":1047576,"sees":true,"retires":"2026-10-23","successor":"gpt-5.6-luna"}
openai gpt-4.1-nano-2025-04-14 {"tiers":[{"input":0.1,"output":0.4,"cached_input":0.025}],"context":1047576,"sees":true,"retires":"2026-10-23","successor":"gpt-5.6-luna"}
openai gpt-4o {"tiers":[{"input":2.5,"output":10,"cached_input":1.25}],"context":128000,"sees":true,"retires":"2027-01-14","successor":"gpt-6-luna"}
openai gpt-4o-2024-05-13 {"tiers":[{"input":5,"output":15}],"context":128000,"sees":true,"retires":"2026-10-23","successor":"gpt-5.6-sol"}
openai gpt-4o-2024-08-06 {"tiers":[{"input":2.5,"output":10,"cached_input":1.25}],"context":128000,"sees":true,"retires":"2027-01-14","successor":"gpt-6-luna"}
openai gpt-4o-2024-11-20 {"tiers":[{"input":2.5,"output":10,"cached_input":1.25}],"context":128000,"sees":true,"retires":"2027-01-14","successor":"gpt-6-luna"}
openai gpt-4o-audio-preview-2024-12-17 {"tiers":[{"input":2.5,"output":10}],"context":128000,"retires":"2027-01-20","successor":"gpt-audio-1.5"}
openai gpt-4o-audio-preview-2025-06-03 {"tiers":[{"input":2.5,"output":10}],"context":128000,"retires":"2027-01-20","successor":"gpt-audio-1.5"}
openai gpt-4o-mini {"tiers":[{"input":0.15,"output":0.6,"cached_input":0.075}],"context":128000,"sees":true,"retires":"2027-01-14","successor":"gpt-6-luna"}
openai gpt-4o-mini-2024-07-18 {"tiers":[{"input":0.15,"output":0.6,"cached_input":0.075}],"context":128000,"sees":true,"retires":"2027-01-14","successor":"gpt-6-luna"}
openai gpt-4o-mini-audio-preview-2024-12-17 {"tiers":[{"input":0.15,"output":0.6}],"context":128000,"retires":"2027-01-20","successor":"gpt-audio-1.5"}
openai gpt-4o-mini-search-preview {"tiers":[{"input":0.15,"output":0.6,"cached_input":0.075}],"context":128000,"sees":true}
openai gpt-4o-mini-search-preview-2025-03-11 {"tiers":[{"input":0.15,"output":0.6,"cached_input":0.075}],"context":128000,"sees":true,"retires":"2026-07-23","successor":"gpt-5.6-terra"}
openai gpt-4o-mini-transcribe {"task":"transcription","each":0.00005,"retires":"2027-02-26","successor":"gpt-live-transcribe"}
openai gpt-4o-mini-transcribe-2025-03-20 {"task":"transcription","each":0.00005,"retires":"2027-01-20","successor":"gpt-4o-mini-transcribe-2025-12-15"}
openai gpt-4o-mini-transcribe-2025-12-15 {"task":"transcription","each":0.00005,"retires":"2027-02-26","successor":"gpt-live-transcribe"}
openai gpt-4o-mini-tts {"task":"speech","retires":"2027-01-06"}
openai gpt-4o-mini-tts-2025-03-20 {"task":"speech","retires":"2027-01-06"}
openai gpt-4o-mini-tts-2025-12-15 {"task":"speech","retires":"2027-01-06"}
openai gpt-4o-search-preview {"tiers":[{"input":2.5,"output":10,"cached_input":1.25}],"context":128000,"sees":true}
openai gpt-4o-search-preview-2025-03-11 {"tiers":[{"input":2.5,"output":10,"cached_input":1.25}],"context":128000,"sees":true,"retires":"2026-07-23","successor":"gpt-5.6-terra"}
openai gpt-4o-transcribe {"task":"transcription","each":0.0001,"retires":"2027-02-26","successor":"gpt-live-transcribe"}
openai gpt-4o-transcribe-diarize {"task":"transcription","each":0.0001,"retires":"2027-02-26","successor":"gpt-live-transcribe"}
openai gpt-5 {"tiers":[{"input":1.25,"output":10,"cached_input":0.125}],"context":272000,"sees":true,"efforts":"low medium high","retires":"2026-12-11","successor":"gpt-6.2-sol"}
openai gpt-5-2025-08-07 {"tiers":[{"input":1.25,"output":10,"cached_input":0.125}],"context":272000,"sees":true,"efforts":"low medium high","retires":"2026-12-11","successor":"gpt-6.2-sol"}
openai gpt-5-chat {"tiers":[{"input":1.25,"output":10,"cached_input":0.125}],"context":128000,"sees":true,"efforts":"low medium high","retires":"2026-07-23","successor":"gpt-5.6-sol"}
openai gpt-5-chat-latest {"tiers":[{"input":1.25,"output":10,"cached_input":0.125}],"context":128000,"sees":true,"efforts":"low medium high","retires":"2026-07-23","successor":"gpt-5.6-sol"}
openai gpt-5-codex {"tiers":[{"input":1.25,"output":10,"cached_input":0.125}],"context":272000,"sees":true,"efforts":"low medium high","retires":"2026-07-23"}
openai gpt-5-mini {"tiers":[{"input":0.25,"output":2,"cached_input":0.025}],"context":272000,"sees":true,"efforts":"low medium high","retires":"2026-12-11","successor":"gpt-6.1-terra"}
openai gpt-5-mini-2025-08-07 {"tiers":[{"input":0.25,"output":2,"cached_input":0.025}],"context":272000,"sees":true,"efforts":"low medium high","retires":"2026-12-11","successor":"gpt-6.1-terra"}
openai gpt-5-nano {"tiers":[{"input":0.05,"output":0.4,"cached_input":0.005}],"context":272000,"sees":true,"efforts":"low medium high","retires":"2026-12-11","successor":"gpt-6-luna"}
openai gpt-5-nano-2025-08-07 {"tiers":[{"input":0.05,"output":0.4,"cached_input":0.005}],"context":272000,"sees":true,"efforts":"low medium high","retires":"2026-12-11","successor":"gpt-6-luna"}
openai gpt-5-pro {"tiers":[{"input":15,"output":120}],"context":400000,"sees":true,"efforts":"high","retires":"2026-12-11"}
openai gpt-5-pro-2025-10-06 {"tiers":[{"input":15,"output":120}],"context":400000,"sees":true,"efforts":"high","retires":"2026-12-11"}
openai gpt-5-search-api {"tiers":[{"input":1.25,"output":10,"cached_input":0.125}],"context":272000,"sees":true}
openai gpt-5-search-api-2025-10-14 {"tiers":[{"input":1.25,"output":10,"cached_input":0.125}],"context":272000,"sees":true}
openai gpt-5.1 {"tiers":[{"input":1.25,"output":10,"cached_input":0.125}],"context":272000,"sees":true,"efforts":"none low medium high","retires":"2027-04-01","successor":"gpt-6.2-sol"}
openai gpt-5.1-2025-11-13 {"tiers":[{"input":1.25,"output":10,"cached_input":0.125}],"context":272000,"sees":true,"efforts":"none low medium high","retires":"2027-04-01","successor":"gpt-6.2-sol"}
openai gpt-5.1-chat-latest {"tiers":[{"input":1.25,"output":10,"cached_input":0.125}],"context":128000,"sees":true,"efforts":"low medium high","retires":"2026-07-23","successor":"gpt-5.6-sol"}
openai gpt-5.1-codex {"tiers":[{"input":1.25,"output":10,"cached_input":0.125}],"context":400000,"sees":true,"efforts":"low medium high","retires":"2026-07-23"}
openai gpt-5.1-codex-max {"tiers":[{"input":1.25,"output":10,"cached_input":0.125}],"context":400000,"sees":true,"efforts":"low medium high","retires":"2026-07-23"}
openai gpt-5.1-codex-mini {"tiers":[{"input":0.25,"output":2,"cached_input":0.025}],"context":400000,"sees":true,"efforts":"low medium high","retires":"2026-07-23"}
openai gpt-5.2 {"tiers":[{"input":1.75,"output":14,"cached_input":0.175}],"context":272000,"sees":true,"efforts":"none low medium high xhigh"}
openai gpt-5.2-2025-12-11 {"tiers":[{"input":1.75,"output":14,"cached_input":0.175}],"context":272000,"sees":true,"efforts":"none low medium high xhigh"}
openai gpt-5.2-chat-latest {"tiers":[{"input":1.75,"output":14,"cached_input":0.175}],"context":128000,"sees":true,"efforts":"low medium high","retires":"2026-08-10","successor":"gpt-5.6-sol"}
openai gpt-5.2-codex {"tiers":[{"input":1.75,"output":14,"cached_input":0.175}],"context":272000,"sees":true,"efforts":"low medium high","retires":"2026-07-23"}
openai gpt-5.2-pro {"tiers":[{"input":21,"output":168}],"context":272000,"sees":true,"efforts":"low medium high xhigh"}
openai gpt-5.2-pro-2025-12-11 {"tiers":[{"input":21,"output":168}],"context":272000,"sees":true,"efforts":"low medium high xhigh"}
openai gpt-5.3-chat-latest {"tiers":[{"input":1.75,"output":14,"cached_input":0.175}],"context":128000,"sees":true,"efforts":"low medium high","retires":"2026-08-10","successor":"gpt-5.6-sol"}
openai gpt-5.3-codex {"tiers":[{"input":1.75,"output":14,"cached_input":0.175}],"context":272000,"sees":true,"efforts":"none low medium high xhigh","retires":"2027-04-01"}
openai gpt-5.4 {"tiers":[{"input":2.5,"output":15,"cached_input":0.25},{"above":272000,"input":5,"output":22.5,"cached_input":0.5}],"context":1050000,"sees":true,"efforts":"none low medium high xhigh"}
openai gpt-5.4-2026-03-05 {"tiers":[{"input":2.5,"output":15,"cached_input":0.25},{"above":272000,"input":5,"output":22.5,"cached_input":0.5}],"context":1050000,"sees":true,"efforts":"none low medium high xhigh"}
openai gpt-5.4-mini {"tiers":[{"input":0.75,"output":4.5,"cached_input":0.075}],"context":272000,"sees":true,"efforts":"none low medium high xhigh"}
openai gpt-5.4-mini-2026-03-17 {"tiers":[{"input":0.75,"output":4.5,"cached_input":0.075}],"context":272000,"sees":true,"efforts":"none low medium high xhigh"}
openai gpt-5.4-nano {"tiers":[{"input":0.2,"output":1.25,"cached_input":0.02}],"context":272000,"sees":true,"efforts":"none low medium high xhigh","retires":"2027-04-01","successor":"gpt-6-luna"}
openai gpt-5.4-nano-2026-03-17 {"tiers":[{"input":0.2,"output":1.25,"cached_input":0.02}],"context":272000,"sees":true,"efforts":"none low medium high xhigh","retires":"2027-04-01","successor":"gpt-6-luna"}
openai gpt-5.4-pro {"tiers":[{"input":30,"output":180},{"above":272000,"input":60,"output":270}],"context":1050000,"sees":true,"efforts":"low medium high xhigh"}
openai gpt-5.4-pro-2026-03-05 {"tiers":[{"input":30,"output":180},{"above":272000,"input":60,"output":270}],"context":1050000,"sees":true,"efforts":"low medium high xhigh"}
openai gpt-5.5 {"tiers":[{"input":5,"output":30,"cached_input":0.5},{"above":272000,"input":10,"output":45,"cached_input":1}],"context":1050000,"sees":true,"efforts":"none low medium high xhigh"}
openai gpt-5.5-2026-04-23 {"tiers":[{"input":5,"output":30,"cached_input":0.5},{"above":272000,"input":10,"output":45,"cached_input":1}],"context":1050000,"sees":true,"efforts":"none low medium high xhigh"}
openai gpt-5.5-cyber {"tiers":[{"input":12.5,"output":75,"cached_input":1.25}],"efforts":"low medium high"}
openai gpt-5.5-cyber-preview {"tiers":[{"input":12.5,"output":75,"cached_input":1.25}],"efforts":"low medium high","retires":"2027-02-01","successor":"gpt-6-cyber"}
openai gpt-5.5-pro {"tiers":[{"input":30,"output":180},{"above":272000,"input":60,"output":270}],"context":1050000,"sees":true,"efforts":"low medium high xhigh"}
openai gpt-5.5-pro-2026-04-23 {"tiers":[{"input":30,"output":180},{"above":272000,"input":60,"output":270}],"context":1050000,"sees":true,"efforts":"low medium high xhigh"}
openai gpt-5.6 {"tiers":[{"input":5,"output":30,"cached_input":0.5},{"above":272000,"input":10,"output":45,"cached_input":1}],"context":922000,"sees":true,"efforts":"none low medium high xhigh"}
openai gpt-5.6-cyber {"tiers":[{"input":12.5,"output":75,"cached_input":1.25},{"above":272000,"input":25,"output":112.5,"cached_input":2.5}],"context":272000,"sees":true,"efforts":"low medium high"}
openai gpt-5.6-luna {"tiers":[{"input":0.2,"output":1.2,"cached_input":0.02},{"above":272000,"input":0.4,"output":1.8,"cached_input":0.04}],"context":922000,"sees":true,"efforts":"none low medium high xhigh"}
openai gpt-5.6-sol {"tiers":[{"input":5,"output":30,"cached_input":0.5},{"above":272000,"input":10,"output":45,"cached_input":1}],"context":922000,"sees":true,"efforts":"none low medium high xhigh"}
openai gpt-5.6-terra {"tiers":[{"input":2,"output":12,"cached_input":0.2},{"above":272000,"input":4,"output":18,"cached_input":0.4}],"context":922000,"sees":true,"efforts":"none low medium high xhigh"}
openai gpt-6-astra {"tiers":[{"input":10,"output":50,"cached_input":1},{"above":272000,"input":20,"output":75,"cached_input":2}],"context":922000,"sees":true,"efforts":"low medium high xhigh max"}
openai gpt-6-astra-healthcare {"tiers":[{"input":10,"output":50,"cached_input":1},{"above":272000,"input":20,"output":75,"cached_input":2}],"context":922000,"sees":true,"efforts":"low medium high xhigh max"}
openai gpt-6-astra-law {"tiers":[{"input":10,"output":50,"cached_input":1},{"above":272000,"input":20,"output":75,"cached_input":2}],"context":922000,"sees":true,"efforts":"low medium high xhigh max"}
openai gpt-6-cyber {"tiers":[{"input":20,"output":100,"cached_input":2},{"above":272000,"input":40,"output":150,"cached_input":4}],"context":922000,"sees":true,"efforts":"low medium high"}
openai gpt-6-luna {"tiers":[{"input":0.1,"output":0.5,"cached_input":0.01},{"above":272000,"input":0.2,"output":0.75,"cached_input":0.02}],"context":922000,"sees":true,"efforts":"none low medium high xhigh max"}
openai gpt-6-rosalind {"tiers":[{"input":10,"output":50,"cached_input":1},{"above":272000,"input":20,"output":75,"cached_input":2}],"context":922000,"sees":true,"efforts":"low medium high xhigh max"}
openai gpt-6-sol {"tiers":[{"input":2,"output":10,"cached_input":0.2},{"above":272000,"input":4,"output":15,"cached_input":0.4}],"context":922000,"sees":true,"efforts":"none low medium high xhigh max"}
openai gpt-6.1-sol {"tiers":[{"input":2,"output":10,"cached_input":0.1},{"above":272000,"input":4,"output":15,"cached_input":0.2}],"context":922000,"sees":true,"efforts":"low medium high xhigh max"}
openai gpt-6.1-sol-healthcare {"tiers":[{"input":2,"output":10,"cached_input":0.1},{"above":272000,"input":4,"output":15,"cached_input":0.2}],"context":922000,"sees":true,"efforts":"low medium high xhigh max"}
openai gpt-6.1-terra {"tiers":[{"input":1,"output":5,"cached_input":0.05},{"above":272000,"input":2,"output":7.5,"cached_input":0.1}],"context":922000,"sees":true,"efforts":"none low medium high xhigh max"}
openai gpt-6.2-astra {"tiers":[{"input":8,"output":40,"cached_input":0.4},{"above":272000,"input":16,"output":60,"cached_input":0.8}],"context":922000,"sees":true,"efforts":"low medium high xhigh max"}
openai gpt-6.2-astra-healthcare {"tiers":[{"input":8,"output":40,"cached_input":0.4},{"above":272000,"input":16,"output":60,"cached_input":0.8}],"context":922000,"sees":true,"efforts":"low medium high xhigh max"}
openai gpt-6.2-astra-law {"tiers":[{"input":8,"output":40,"cached_input":0.4},{"above":272000,"input":16,"output":60,"cached_input":0.8}],"context":922000,"sees":true,"efforts":"low medium high xhigh max"}
openai gpt-6.2-sol {"tiers":[{"input":2,"output":10,"cached_input":0.1},{"above":272000,"input":4,"output":15,"cached_input":0.2}],"context":922000,"sees":true,"efforts":"low medium high xhigh max"}
openai gpt-6.2-sol-healthcare {"tiers":[{"input":2,"output":10,"cached_input":0.1},{"above":272000,"input":4,"output":15,"cached_input":0.2}],"context":922000,"sees":true,"efforts":"low medium high xhigh max"}
openai gpt-6.3-astra {"tiers":[{"input":8,"output":40,"cached_input":0.4},{"above":272000,"input":16,"output":60,"cached_input":0.8}],"context":922000,"sees":true,"efforts":"low medium high xhigh max"}
openai gpt-audio {"tiers":[{"input":2.5,"output":10}],"context":128000,"sees":false,"retires":"2027-01-20","successor":"gpt-audio-1.5"}
openai gpt-audio-1.5 {"tiers":[{"input":2.5,"output":10}],"context":128000,"sees":false}
openai gpt-audio-2025-08-28 {"tiers":[{"input":2.5,"output":10}],"context":128000,"sees":false,"retires":"2027-01-20","successor":"gpt-audio-1.5"}
openai gpt-audio-mini {"tiers":[{"input":0.6,"output":2.4}],"context":128000,"sees":false,"retires":"2027-01-20","successor":"gpt-audio-1.5"}
openai gpt-audio-mini-2025-10-06 {"tiers":[{"input":0.6,"output":2.4}],"context":128000,"sees":false,"retires":"2026-07-23","successor":"gpt-audio-1.5"}
openai gpt-audio-mini-2025-12-15 {"tiers":[{"input":0.6,"output":2.4}],"context":128000,"sees":false,"retires":"2027-01-20","successor":"gpt-audio-1.5"}
openai gpt-daybreak-blue-latest {"tiers":[{"input":5,"output":30,"cached_input":0.5},{"above":272000,"input":10,"output":45,"cached_input":1}],"context":922000,"sees":true,"efforts":"low medium high"}
openai gpt-daybreak-red-latest {"tiers":[{"input":12.5,"output":75,"cached_input":1.25},{"above":272000,"input":25,"output":112.5,"cached_input":2.5}],"context":272000,"sees":true,"efforts":"low medium high"}
openai gpt-image-1 {"task":"image","tiers":[{"input":5,"output":40,"cached_input":1.25}],"retires":"2026-10-23","successor":"gpt-image-2.5-sunburst"}
openai gpt-image-1-mini {"task":"image","tiers":[{"input":2,"output":8,"cached_input":0.2}],"retires":"2026-12-01","successor":"gpt-image-2.6-sunburst"}
openai gpt-image-1.5 {"task":"image","tiers":[{"input":5,"output":32,"cached_input":1.25}],"retires":"2026-12-01","successor":"gpt-image-2.6-sunburst"}
openai gpt-image-1.5-2025-12-16 {"task":"image","tiers":[{"input":5,"output":32,"cached_input":1.25}],"retires":"2026-12-01","successor":"gpt-image-2.6-sunburst"}
openai gpt-image-2 {"task":"image","tiers":[{"input":5,"output":30,"cached_input":1.25}],"retires":"2027-02-10","successor":"gpt-image-2.6-sunburst"}
openai gpt-image-2-2026-04-21 {"task":"image","tiers":[{"input":5,"output":30,"cached_input":1.25}],"retires":"2027-02-10","successor":"gpt-image-2.6-sunburst"}
openai gpt-image-2.5-flare {"task":"image","tiers":[{"input":5,"output":30,"cached_input":1.25}]}
openai gpt-image-2.5-flare-2026-09-08 {"task":"image","tiers":[{"input":5,"output":30,"cached_input":1.25}]}
openai gpt-image-2.5-sunburst {"task":"image","tiers":[{"input":5,"output":30,"cached_input":1.25}]}
openai gpt-image-2.5-sunburst-2026-09-08 {"task":"image","tiers":[{"input":5,"output":30,"cached_input":1.25}]}
openai gpt-image-2.6-flare {"task":"image","tiers":[{"input":5,"output":30,"cached_input":1.25}]}
openai gpt-image-2.6-sunburst {"task":"image","tiers":[{"input":5,"output":30,"cached_input":1.25}]}
openai gpt-live-transcribe {"task":"transcription","each":0.000283333333333}
openai gpt-realtime-whisper {"task":"transcription","each":0.000283333333333}
openai gpt-rosalind-discovery {"tiers":[{"input":5,"output":25,"cached_input":0.5}]}
openai gpt-rosalind-research {"tiers":[{"input":5,"output":25,"cached_input":0.5}]}
openai gpt-transcribe {"task":"transcription","each":0.000075}
openai o1 {"tiers":[{"input":15,"output":60,"cached_input":7.5}],"context":200000,"sees":true,"efforts":"low medium high","retires":"2026-10-23","successor":"gpt-5.6-sol"}
openai o1-2024-12-17 {"tiers":[{"input":15,"output":60,"cached_input":7.5}],"context":200000,"sees":true,"efforts":"low medium high","retires":"2026-10-23","successor":"gpt-5.6-sol"}
openai o1-pro {"tiers":[{"input":150,"output":600}],"context":200000,"sees":true,"efforts":"low medium high","retires":"2026-10-23"}
openai o1-pro-2025-03-19 {"tiers":[{"input":150,"output":600}],"context":200000,"sees":true,"efforts":"low medium high","retires":"2026-10-23"}
openai o3 {"tiers":[{"input":2,"output":8,"cached_input":0.5}],"context":200000,"sees":true,"efforts":"low medium high","retires":"2026-12-11","successor":"gpt-6.2-sol"}
openai o3-2025-04-16 {"tiers":[{"input":2,"output":8,"cached_input":0.5}],"context":200000,"sees":true,"efforts":"low medium high","retires":"2026-12-11","successor":"gpt-6.2-sol"}
openai o3-deep-research {"tiers":[{"input":10,"output":40,"cached_input":2.5}],"context":200000,"sees":true,"efforts":"low medium high","retires":"2026-07-23"}
openai o3-deep-research-2025-06-26 {"tiers":[{"input":10,"output":40,"cached_input":2.5}],"context":200000,"sees":true,"efforts":"low medium high","retires":"2026-07-23"}
openai o3-mini {"tiers":[{"input":1.1,"output":4.4,"cached_input":0.55}],"context":200000,"sees":false,"efforts":"low medium high","retires":"2026-10-23","successor":"gpt-5.6-sol"}
openai o3-mini-2025-01-31 {"tiers":[{"input":1.1,"output":4.4,"cached_input":0.55}],"context":200000,"sees":false,"efforts":"low medium high","retires":"2026-10-23","successor":"gpt-5.6-sol"}
openai o3-pro {"tiers":[{"input":20,"output":80}],"context":200000,"sees":true,"efforts":"low medium high","retires":"2026-12-11"}
openai o3-pro-2025-06-10 {"tiers":[{"input":20,"output":80}],"context":200000,"sees":true,"efforts":"low medium high","retires":"2026-12-11"}
openai o4-mini {"tiers":[{"input":1.1,"output":4.4,"cached_input":0.275}],"context":200000,"sees":true,"efforts":"low medium high","retires":"2026-10-23","successor":"gpt-5.6-terra"}
openai o4-mini-2025-04-16 {"tiers":[{"input":1.1,"output":4.4,"cached_input":0.275}],"context":200000,"sees":true,"efforts":"low medium high","retires":"2026-10-23","successor":"gpt-5.6-terra"}
openai o4-mini-deep-research {"tiers":[{"input":2,"output":8,"cached_input":0.5}],"context":200000,"sees":true,"efforts":"low medium high","retires":"2026-07-23"}
openai o4-mini-deep-research-2025-06-26 {"tiers":[{"input":2,"output":8,"cached_input":0.5}],"context":200000,"sees":true,"efforts":"low medium high","retires":"2026-07-23"}
openai text-embedding-3-large {"task":"embedding","tiers":[{"input":0.13,"output":0}]}
openai text-embedding-3-small {"task":"embedding","tiers":[{"input":0.02,"output":0}]}
openai text-embedding-ada-002 {"task":"embedding","tiers":[{"input":0.1,"output":0}]}
openai text-embedding-ada-002-v2 {"task":"embedding","tiers":[{"input":0.1,"output":0}]}
openai tts-1 {"task":"speech","each":0.000015,"retires":"2027-01-06"}
openai tts-1-1106 {"task":"speech","each":0.000015}
openai tts-1-hd {"task":"speech","each":0.00003,"retires":"2027-01-06"}
openai tts-1-hd-1106 {"task":"speech","each":0.00003}
openai whisper-1 {"task":"transcription","each":0.0001,"retires":"2027-02-26","successor":"gpt-live-transcribe"}
xai grok-4.20 {"tiers":[{"input":1.25,"output":2.5,"cached_input":0.2},{"above":200000,"input":2.5,"output":5,"cached_input":0.4}],"context":1000000,"sees":true,"efforts":"low medium high"}
xai grok-4.20-0309 {"tiers":[{"input":1.25,"output":2.5,"cached_input":0.2},{"above":200000,"input":2.5,"output":5,"cached_input":0.4}],"context":1000000,"sees":true,"efforts":"low medium high"}
xai grok-4.20-0309-non-reasoning {"tiers":[{"input":1.25,"output":2.5,"cached_input":0.2},{"above":200000,"input":2.5,"output":5,"cached_input":0.4}],"context":1000000,"sees":true}
xai grok-4.20-0309-reasoning {"tiers":[{"input":1.25,"output":2.5,"cached_input":0.2},{"above":200000,"input":2.5,"output":5,"cached_input":0.4}],"context":1000000,"sees":true,"efforts":"low medium high"}
xai grok-4.20-beta {"tiers":[{"input":1.25,"output":2.5,"cached_input":0.2},{"above":200000,"input":2.5,"output":5,"cached_input":0.4}],"context":1000000,"sees":true,"efforts":"low medium high"}
xai grok-4.20-beta-0309 {"tiers":[{"input":1.25,"output":2.5,"cached_input":0.2},{"above":200000,"input":2.5,"output":5,"cached_input":0.4}],"context":1000000,"sees":true,"efforts":"low medium high"}
xai grok-4.20-beta-0309-non-reasoning {"tiers":[{"input":1.25,"output":2.5,"cached_input":0.2},{"above":200000,"input":2.5,"output":5,"cached_input":0.4}],"context":1000000,"sees":true}
xai grok-4.20-beta-0309-reasoning {"tiers":[{"input":1.25,"output":2.5,"cached_input":0.2},{"above":200000,"input":2.5,"output":5,"cached_input":0.4}],"context":1000000,"sees":true,"efforts":"low medium high"}
xai grok-4.20-beta-latest {"tiers":[{"input":1.25,"output":2.5,"cached_input":0.2},{"above":200000,"input":2.5,"output":5,"cached_input":0.4}],"context":1000000,"sees":true,"efforts":"low medium high"}
xai grok-4.20-beta-latest-non-reasoning {"tiers":[{"input":1.25,"output":2.5,"cached_input":0.2},{"above":200000,"input":2.5,"output":5,"cached_input":0.4}],"context":1000000,"sees":true}
xai grok-4.20-beta-latest-reasoning {"tiers":[{"input":1.25,"output":2.5,"cached_input":0.2},{"above":200000,"input":2.5,"output":5,"cached_input":0.4}],"context":1000000,"sees":true,"efforts":"low medium high"}
xai grok-4.20-beta-non-reasoning {"tiers":[{"input":1.25,"output":2.5,"cached_input":0.2},{"above":200000,"input":2.5,"output":5,"cached_input":0.4}],"context":1000000,"sees":true}
xai grok-4.20-beta-reasoning {"tiers":[{"input":1.25,"output":2.5,"cached_input":0.2},{"above":200000,"input":2.5,"output":5,"cached_input":0.4}],"context":1000000,"sees":true,"efforts":"low medium high"}
xai grok-4.20-experimental-beta-0304 {"tiers":[{"input":1.25,"output":2.5,"cached_input":0.2},{"above":200000,"input":2.5,"output":5,"cached_input":0.4}],"context":1000000,"sees":true,"efforts":"low medium high"}
xai grok-4.20-experimental-beta-0304-non-reasoning {"tiers":[{"input":1.25,"output":2.5,"cached_input":0.2},{"above":200000,"input":2.5,"output":5,"cached_input":0.4}],"context":1000000,"sees":true}
xai grok-4.20-experimental-beta-0304-reasoning {"tiers":[{"input":1.25,"output":2.5,"cached_input":0.2},{"above":200000,"input":2.5,"output":5,"cached_input":0.4}],"context":1000000,"sees":true,"efforts":"low medium high"}
xai grok-4.20-experimental-beta-latest {"tiers":[{"input":1.25,"output":2.5,"cached_input":0.2},{"above":200000,"input":2.5,"output":5,"cached_input":0.4}],"context":1000000,"sees":true,"efforts":"low medium high"}
xai grok-4.20-experimental-beta-non-reasoning-latest {"tiers":[{"input":1.25,"output":2.5,"cached_input":0.2},{"above":200000,"input":2.5,"output":5,"cached_input":0.4}],"context":1000000,"sees":true}
xai grok-4.20-experimental-beta-reasoning-latest {"tiers":[{"input":1.25,"output":2.5,"cached_input":0.2},{"above":200000,"input":2.5,"output":5,"cached_input":0.4}],"context":1000000,"sees":true,"efforts":"low medium high"}
xai grok-4.20-multi-agent {"tiers":[{"input":1.25,"output":2.5,"cached_input":0.2},{"above":200000,"input":2.5,"output":5,"cached_input":0.4}],"context":1000000,"sees":true,"efforts":"low medium high"}
xai grok-4.20-multi-agent-0309 {"tiers":[{"input":1.25,"output":2.5,"cached_input":0.2},{"above":200000,"input":2.5,"output":5,"cached_input":0.4}],"context":1000000,"sees":true,"efforts":"low medium high"}
xai grok-4.20-multi-agent-beta-0309 {"tiers":[{"input":1.25,"output":2.5,"cached_input":0.2},{"above":200000,"input":2.5,"output":5,"cached_input":0.4}],"context":1000000,"sees":true,"efforts":"low medium high"}
xai grok-4.20-multi-agent-beta-latest {"tiers":[{"input":1.25,"output":2.5,"cached_input":0.2},{"above":200000,"input":2.5,"output":5,"cached_input":0.4}],"context":1000000,"sees":true,"efforts":"low medium high"}
xai grok-4.20-multi-agent-experimental-beta-0304 {"tiers":[{"input":1.25,"output":2.5,"cached_input":0.2},{"above":200000,"input":2.5,"output":5,"cached_input":0.4}],"context":1000000,"sees":true,"efforts":"low medium high"}
xai grok-4.20-multi-agent-experimental-beta-latest {"tiers":[{"input":1.25,"output":2.5,"cached_input":0.2},{"above":200000,"input":2.5,"output":5,"cached_input":0.4}],"context":1000000,"sees":true,"efforts":"low medium high"}
xai grok-4.20-multi-agent-latest {"tiers":[{"input":1.25,"output":2.5,"cached_input":0.2},{"above":200000,"input":2.5,"output":5,"cached_input":0.4}],"context":1000000,"sees":true,"efforts":"low medium high"}
xai grok-4.20-non-reasoning {"tiers":[{"input":1.25,"output":2.5,"cached_input":0.2},{"above":200000,"input":2.5,"output":5,"cached_input":0.4}],"context":1000000,"sees":true}
xai grok-4.20-non-reasoning-gv2 {"tiers":[{"input":1.25,"output":2.5,"cached_input":0.2},{"above":200000,"input":2.5,"output":5,"cached_input":0.4}],"context":1000000,"sees":true}
xai grok-4.20-non-reasoning-latest {"tiers":[{"input":1.25,"output":2.5,"cached_input":0.2},{"above":200000,"input":2.5,"output":5,"cached_input":0.4}],"context":1000000,"sees":true}
xai grok-4.20-reasoning {"tiers":[{"input":1.25,"output":2.5,"cached_input":0.2},{"above":200000,"input":2.5,"output":5,"cached_input":0.4}],"context":1000000,"sees":true,"efforts":"low medium high"}
xai grok-4.20-reasoning-gv2 {"tiers":[{"input":1.25,"output":2.5,"cached_input":0.2},{"above":200000,"input":2.5,"output":5,"cached_input":0.4}],"context":1000000,"sees":true,"efforts":"low medium high"}
xai grok-4.20-reasoning-latest {"tiers":[{"input":1.25,"output":2.5,"cached_input":0.2},{"above":200000,"input":2.5,"output":5,"cached_input":0.4}],"context":1000000,"sees":true,"efforts":"low medium high"}
xai grok-4.3 {"tiers":[{"input":1.25,"output":2.5,"cached_input":0.2},{"above":200000,"input":2.5,"output":5,"cached_input":0.4}],"context":1000000,"sees":true,"efforts":"low medium high"}
xai grok-4.3-latest {"tiers":[{"input":1.25,"output":2.5,"cached_input":0.2},{"above":200000,"input":2.5,"output":5,"cached_input":0.4}],"context":1000000,"sees":true,"efforts":"low medium high"}
xai grok-4.5 {"tiers":[{"input":2,"output":6,"cached_input":0.3},{"above":200000,"input":4,"output":12,"cached_input":0.6}],"context":500000,"sees":true,"efforts":"low medium high"}
xai grok-4.5-latest {"tiers":[{"input":2,"output":6,"cached_input":0.3},{"above":200000,"input":4,"output":12,"cached_input":0.6}],"context":500000,"sees":true,"efforts":"low medium high"}
xai grok-4.6 {"tiers":[{"input":2,"output":6,"cached_input":0.5},{"above":200000,"input":4,"output":12,"cached_input":1}],"context":500000,"sees":true,"efforts":"low medium high"}
xai grok-4.6-latest {"tiers":[{"input":2,"output":6,"cached_input":0.5},{"above":200000,"input":4,"output":12,"cached_input":1}],"context":500000,"sees":true,"efforts":"low medium high"}
xai grok-4.7 {"tiers":[{"input":2,"output":6,"cached_input":0.5},{"above":200000,"input":4,"output":12,"cached_input":1}],"context":500000,"sees":true,"efforts":"low medium high"}
xai grok-4.7-latest {"tiers":[{"input":2,"output":6,"cached_input":0.5},{"above":200000,"input":4,"output":12,"cached_input":1}],"context":500000,"sees":true,"efforts":"low medium high"}
xai grok-build-0.1 {"tiers":[{"input":1,"output":2,"cached_input":0.2},{"above":200000,"input":2,"output":4,"cached_input":0.4}],"context":256000,"sees":true,"efforts":"low medium high","retires":"2026-11-19"}
xai grok-build-latest {"tiers":[{"input":2,"output":6,"cached_input":0.3},{"above":200000,"input":4,"output":12,"cached_input":0.6}],"context":500000,"sees":true,"efforts":"low medium high"}
xai grok-code-fast {"tiers":[{"input":1,"output":2,"cached_input":0.2},{"above":200000,"input":2,"output":4,"cached_input":0.4}],"context":256000,"sees":true,"efforts":"low medium high","retires":"2026-05-15","successor":"grok-build-0.1"}
xai grok-code-fast-1 {"tiers":[{"input":1,"output":2,"cached_input":0.2},{"above":200000,"input":2,"output":4,"cached_input":0.4}],"context":256000,"sees":true,"efforts":"low medium high","retires":"2026-05-15","successor":"grok-build-0.1"}
xai grok-code-fast-1-0825 {"tiers":[{"input":1,"output":2,"cached_input":0.2},{"above":200000,"input":2,"output":4,"cached_input":0.4}],"context":256000,"sees":true,"efforts":"low medium high","retires":"2026-05-15","successor":"grok-build-0.1"}
xai grok-imagine-image {"task":"image","each":0.02}
xai grok-imagine-image-2.0 {"task":"image","each":0.06}
xai grok-imagine-image-2026-03-02 {"task":"image","each":0.02}
xai grok-imagine-image-pro {"task":"image","each":0.04,"retires":"2026-05-15","successor":"grok-imagine-image-2.0"}
xai grok-imagine-image-quality {"task":"image","each":0.04,"retires":"2026-11-02","successor":"grok-imagine-image-2.0"}
xai grok-imagine-image-quality-20260403 {"task":"image","each":0.04,"retires":"2026-11-02","successor":"grok-imagine-image-2.0"}
xai grok-imagine-image-quality-latest {"task":"image","each":0.04,"retires":"2026-11-02","successor":"grok-imagine-image-2.0"}
xai grok-voice-transcribe-1.0 {"task":"transcription","each":0.00002778,"retires":"2026-10-02","successor":"grok-voice-transcribe-2.0"}
xai grok-voice-transcribe-2.0 {"task":"transcription","each":0.00002778}
zai glm-4-32b-0414-128k {"tiers":[{"input":0.1,"output":0.1}],"context":128000}
zai glm-4.5 {"tiers":[{"input":0.6,"output":2.2}],"context":128000}
zai glm-4.5-air {"tiers":[{"input":0.2,"output":1.1}],"context":128000}
zai glm-4.5-airx {"tiers":[{"input":1.1,"output":4.5}],"context":128000}
zai glm-4.5-flash {"tiers":[{"input":0,"output":0}],"context":128000}
zai glm-4.5-x {"tiers":[{"input":2.2,"output":8.9}],"context":128000}
zai glm-4.5v {"tiers":[{"input":0.6,"output":1.8}],"context":128000,"sees":true}
zai glm-4.6 {"tiers":[{"input":0.6,"output":2.2,"cached_input":0.11}],"context":200000,"efforts":"none low medium high"}
zai glm-4.7 {"tiers":[{"input":0.6,"output":2.2,"cached_input":0.11}],"context":200000,"efforts":"none low medium high"}
zai glm-4.7-flash {"tiers":[{"input":0,"output":0,"cached_input":0}],"context":200000,"efforts":"none low medium high"}
zai glm-5 {"tiers":[{"input":1,"output":3.2,"cached_input":0.2}],"context":200000,"efforts":"none low medium high"}
zai glm-5-code {"tiers":[{"input":1.2,"output":5,"cached_input":0.3}],"context":200000,"efforts":"none low medium high"}
zai glm-5.1 {"tiers":[{"input":1.4,"output":4.4,"cached_input":0.26}],"context":200000,"efforts":"none low medium high"}
zai glm-5.2 {"tiers":[{"input":1.4,"output":4.4,"cached_input":0.26}],"context":1000000,"efforts":"none low medium high"}
zai glm-5.3 {"tiers":[{"input":1.4,"output":4.4,"cached_input":0.26}],"context":1000000,"efforts":"low high max"}
zai glm-5.3-flash {"tiers":[{"input":0.15,"output":0.5,"cached_input":0.03}],"context":1048576,"sees":true,"efforts":"low high max"}
zai glm-5.4 {"tiers":[{"input":1.4,"output":4.4,"cached_input":0.26}],"context":1000000,"sees":true,"efforts":"low high max"}
zai glm-5v-turbo {"tiers":[{"input":1.2,"output":4,"cached_input":0.24}],"context":200000,"sees":true,"efforts":"none low medium high"}
`;
