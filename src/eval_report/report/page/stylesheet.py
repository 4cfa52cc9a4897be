"""Hold the page's stylesheet."""

STYLESHEET = """
/* Colours. Text meets WCAG AA on each background that it is used on. Print is always light. */
:root {
  color-scheme: light dark;
  --page: #f6f7f9;
  --card: #fff;
  --ink: #1b2028;
  --dim: #555e6b;
  --line: #d5d9e0;
  --link: #0b57c2;
  --bad: #b3202c;
  --bad-bg: #fdebec;
  --good: #14692f;
  --good-bg: #e3f5e8;
  --warn: #7a5200;
  --warn-bg: #fff4d6;
  --mark: #ffe9a3;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #101318;
    --card: #191d24;
    --ink: #e6e9ee;
    --dim: #a3acb9;
    --line: #363d49;
    --link: #82b4ff;
    --bad: #ff9a9f;
    --bad-bg: #401c21;
    --good: #7fdc9b;
    --good-bg: #14331f;
    --warn: #f0c563;
    --warn-bg: #342a10;
    --mark: #4d3f12;
  }
}

/* Text */
* { box-sizing: border-box; }
body {
  max-width: 72rem;
  margin: 0 auto;
  padding: 1rem;
  background: var(--page);
  color: var(--ink);
  font: 15px/1.5 system-ui, "Segoe UI", "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC",
    sans-serif;
  overflow-wrap: break-word;
}
h1, h2, h3, h4, p, ul, ol { margin: 0; }
h2 { margin-bottom: .4rem; font-size: 1.05rem; }
h3, h4 { color: var(--dim); font-size: .85rem; }
ul, ol { padding-left: 1.2rem; }
a { color: var(--link); }
code { font: .92em ui-monospace, Consolas, monospace; unicode-bidi: isolate; }
summary { cursor: pointer; }
:focus-visible { outline: 2px solid var(--link); outline-offset: 2px; }
small, .dim { color: var(--dim); }
.good { color: var(--good); }
.bad { color: var(--bad); }
.text { white-space: pre-wrap; unicode-bidi: plaintext; overflow: clip; tab-size: 4; }
.fold { margin-top: .4rem; }
.fold > summary { padding: .15rem 0; color: var(--dim); font-size: .9rem; }

/* Differences are underlined too, so that they do not rest on colour. */
del, ins {
  border-radius: 2px;
  background: var(--mark);
  text-decoration: underline;
  text-decoration-color: var(--dim);
  text-underline-offset: .25em;
}
del { text-decoration-style: dotted; }
.break::before { content: "↵"; }

/* Cards */
header, section, #rules, .case { border: 1px solid var(--line); border-radius: 8px; }
header, section { margin-bottom: .75rem; padding: .8rem 1rem; background: var(--card); }
#rules { margin-bottom: .75rem; padding: .4rem 1rem; background: var(--card); }
footer { padding: 1rem 0; color: var(--dim); font-size: .85rem; }
footer p { margin-top: .5rem; }

/* The verdict */
header { border-left: 8px solid var(--good); }
header.blocked { border-left-color: var(--bad); }
h1 { color: var(--good); font-size: 1.8rem; line-height: 1.25; }
.blocked h1 { color: var(--bad); }
.reason { font-size: 1.15rem; }
dl { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: 0 1rem; margin: .4rem 0; }
dt { color: var(--dim); }
dd { margin: 0; }

/* Tables. Only the user's long names may break within a word, and they keep some width. */
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .3rem .5rem; text-align: left; }
th { color: var(--dim); font-size: .85rem; white-space: nowrap; }
td { border-top: 1px solid var(--line); }
td code { display: inline-block; max-width: min(16rem, 22vw); vertical-align: top; }
td a code { text-decoration: underline; }
.rules td { vertical-align: top; }
.rules td:first-child { font-weight: 600; white-space: nowrap; }
.holds > :first-child { color: var(--good); }
.breaks > :first-child { color: var(--bad); }
.breaks { background: var(--bad-bg); }
.slices td + td { white-space: nowrap; }
.slices td:last-child { width: 32%; }
.setup { table-layout: fixed; }
.setup th:first-child { width: 9rem; }
.setup td { vertical-align: top; }
.setup td code { display: inline; }

/* Charts */
svg { display: block; width: 100%; overflow: visible; }
rect { fill: var(--link); }
rect.before { fill: none; stroke: var(--dim); }
rect.good, rect.bad { fill: currentColor; }
rect.neutral { fill: var(--dim); }
line { stroke: var(--dim); }
line.axis { stroke: var(--line); }
line.band { stroke: var(--link); stroke-width: 6; stroke-linecap: round; }
circle { fill: var(--ink); stroke: var(--card); }
text { fill: var(--dim); font-size: 12px; }
.noise { display: grid; grid-template-columns: 2fr 1fr; gap: .5rem 2rem; align-items: center; }

/* Scores */
.scores {
  display: grid;
  grid-template-columns: repeat(auto-fit, minmax(min(19rem, 100%), 1fr));
  gap: .6rem;
  align-items: start;
  margin-top: .5rem;
}
.score, .side { padding: .5rem .7rem; border: 1px solid var(--line); border-radius: 6px; }
.score { font-size: .88rem; }
.score h3 { color: var(--ink); font-size: 1rem; }
.score h3 code { margin-right: .4rem; font-weight: 700; }
.score h3 + p { font-size: 1.1rem; }
.score svg { max-width: 34rem; margin: 1rem 0 .2rem; }
.score h4 { margin-top: .4rem; }
.score ol { padding-left: 2.4rem; }
.score li { padding: .15rem 0; }
.limit { margin-top: .4rem; padding-top: .4rem; border-top: 1px solid var(--line); }

/* Filters. Picking a slice hides every case, and that slice's own rule, which comes
   last, brings its cases back. */
.onward, .bar > div { display: flex; flex-wrap: wrap; gap: .4rem; min-width: 0; }
nav a {
  padding: .2rem .75rem;
  border: 1px solid var(--line);
  border-radius: 1rem;
  background: var(--card);
  color: var(--ink);
  text-decoration: none;
  scroll-margin-top: 3.5rem;
}
nav a:hover { border-color: var(--link); }
nav b { margin-left: .3rem; }
.bar { display: none; align-items: baseline; margin-bottom: .2rem; }
.bar > span { flex: 0 0 4.8rem; }
.bar > div { padding: 4px; }
.narrowed { display: none; font-size: .88rem; }
.narrowed a { display: inline-block; }
.filters:has(:target:not(#show-all)) .narrowed { display: block; }
.filters { margin-bottom: .4rem; }
.filters:has(:target:not(.picks-any)) ~ .list > .case { display: none; }
.filters:not(:has(:target)) :is(.for-all, .for-any) { display: flex; }
.filters:not(:has(:target)) :is(.to-all, .to-any) {
  display: block;
  background: var(--ink);
  color: var(--card);
}

/* A case's line. It wraps, so that whatever the browser's search finds can be seen. */
#cases { margin: 1rem 0; }
#cases > p { margin-bottom: .4rem; }
.case { position: relative; margin-bottom: .3rem; background: var(--card); }
.case > p, .case > details > summary {
  padding: .4rem 3.6rem .4rem 1.8rem;
  list-style: none;
}
.case > details > summary:focus-visible { border-radius: 8px; outline-offset: -2px; }
.case > details > summary::-webkit-details-marker { display: none; }
.case > details > summary::before {
  content: var(--arrow, "▸") / "";
  position: absolute;
  left: .75rem;
}
.case > p > *, .case > details > summary > * { margin-right: .4rem; }
.case > p > code, summary > code { font-weight: 700; }
.case bdi { display: var(--question, inline); color: var(--dim); }
.case > p > i { color: var(--dim); font-size: .82rem; font-style: normal; }
.case > p > i, .case small { display: inline-block; max-width: 100%; }
.case > a { position: absolute; top: .3rem; right: .4rem; padding: .2rem .4rem; font-size: .85rem; }
.tag {
  display: inline-block;
  max-width: 100%;
  padding: 0 .45rem;
  border-radius: 4px;
  background: var(--page);
  font-size: .82rem;
}
.case.blame { border-left: 4px solid var(--bad); }
.tag.broken, .tag.regressed, .tag.always, .tag.sometimes {
  background: var(--bad-bg);
  color: var(--bad);
}
.tag.suspect, .tag.flaky, .tag.error, .tag.marked {
  background: var(--warn-bg);
  color: var(--warn);
}
.tag.improved, .tag.cleared { background: var(--good-bg); color: var(--good); }

/* The case that a link leads to. */
.case, .body { scroll-margin-top: 6rem; }
.case:target { outline: 2px solid var(--link); }
.case:has(:target) { outline: 2px solid var(--link); }

/* An open case shows its body, and so drops the question from its line. Print and links open a
   case by setting the same three variables. */
.case > details[open] { --body: visible; --question: none; --arrow: "▾"; }
.case > details::details-content { content-visibility: var(--body, hidden); }

/* A browser opens the case that a link leads to, but Chromium does not on a reload. A paused
   animation holds the case open, and ends once it is really open, so that it can be closed. */
@supports selector(::details-content) {
  @keyframes held-open { from, to { --body: visible; --question: none; --arrow: "▾"; } }
  .case > details:has(:target) { animation: held-open 1ms paused; }
  .case > details[open]:has(:target) { animation-play-state: running; }
}

/* A case's body */
.body {
  display: grid;
  grid-template-columns: repeat(2, minmax(0, 1fr));
  gap: .5rem .6rem;
  padding: 0 .8rem .8rem;
}
.given, .attempts, .side:not(.side + .side):last-child { grid-column: 1 / -1; }
.given { display: grid; grid-template-columns: 9rem minmax(0, 1fr); align-items: baseline; }
.attempts { padding: .4rem .7rem; border-radius: 6px; background: var(--page); }
.side h3.good { color: var(--good); }
.side h3.bad { color: var(--bad); }
.side h4 { margin-top: .4rem; padding-top: .3rem; border-top: 1px solid var(--line); }
.remark { margin-top: .4rem; font-size: .9rem; }
.remark b, .values code { color: var(--dim); }
.values { display: flex; flex-wrap: wrap; gap: 0 1rem; margin-top: .4rem; padding: 0; }
.values li { max-width: 100%; font-size: .88rem; list-style: none; }

/* A phone: one column, with each table row as a block of labelled cells. */
@media screen and (max-width: 44rem) {
  body { padding: .5rem; }
  dl { gap: 0 .6rem; font-size: .92rem; }
  .body, .given, .noise { grid-template-columns: minmax(0, 1fr); }
  thead { position: absolute; width: 1px; overflow: hidden; clip-path: inset(50%); }
  table, tbody { display: block; }
  tr { display: flex; flex-wrap: wrap; gap: 0 .8rem; padding: .4rem; }
  tr { border-top: 1px solid var(--line); }
  td { min-width: 0; padding: 0; border: 0; }
  td code { display: inline; }
  td[data-label]:not(:empty)::before { content: attr(data-label) " "; color: var(--dim); }
  .rules td:nth-child(n + 3), .setup td { width: 100%; }
  .slices td:first-child, .slices td:last-child { width: 100%; }
  .setup td:first-child { font-weight: 600; }
  .bar { flex-direction: column; }
  .bar > span { flex-basis: auto; }
  .bar > div { max-width: 100%; }
  nav a { max-width: 100%; scroll-margin-top: 10rem; }
  .case bdi { display: var(--question, block); }
}

/* Print: of the filters only those in force, and cases opened, but for a long list's unchanged. */
@media print {
  * { print-color-adjust: exact; }
  :root { font-size: 13px; }
  :focus-visible { outline: none; }
  body { max-width: none; padding: 0; background: none; font-size: 12px; }
  .bar a, .case > a, .onward, .filters > .fold { display: none; }
  .narrowed { visibility: hidden; height: 0; }
  tr, .score, .case > p { break-inside: avoid; }
  h2, h3, h4, summary, .filters { break-after: avoid; }
  #rules::details-content, .fold::details-content { content-visibility: visible; }
  @supports not selector(::details-content) { .fold:not([open]) { display: none; } }
  @supports selector(::details-content) {
    .few > .case > details,
    .filters:has(.few:target) ~ .list > .case > details,
    .case:not(.passing, .failing) > details { --body: visible; --question: none; --arrow: "▾"; }
  }
}
"""
