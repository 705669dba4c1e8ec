#pragma once

namespace tidewatch::report {

/// The window's colours. Paper always gets the light ones.
inline constexpr char htmlStyle[] = R"(
:root {
  color-scheme: light dark;
  --canvas: #f5f7fa; --surface: #fff; --sunken: #eef1f6; --border: #dde2e9; --text: #1a2230; --muted: #586476;
  --good: #157347; --info: #1462bd; --warning: #965700; --critical: #bf2a2a;
  --series0: #1668c7; --series1: #c2570c; --series2: #7c4dcc; --series3: #0d8577;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --canvas: #12161c; --surface: #191e26; --sunken: #222934; --border: #2f3845; --text: #e5e9f0; --muted: #9eaaba;
    --good: #56c794; --info: #6cb0f7; --warning: #eeb257; --critical: #ff8a80;
    --series0: #6cb0f7; --series1: #f5a05e; --series2: #b79bf5; --series3: #4fd1c0;
  }
}
body { margin: 0; background: var(--canvas); color: var(--text); font: 15px/1.5 Inter, system-ui, sans-serif; }
main { max-width: 70em; margin: 0 auto; padding: 2em 1.5em; overflow-wrap: break-word; }
h1 { font-size: 1.7em; margin: 0; }
h2 { font-size: 1.25em; margin: 1.8em 0 .5em; }
h3 { font-size: 1.1em; margin: 0; }
h4 { font-size: 1em; margin: 1.2em 0 .3em; }
p, ul { margin: .5em 0; }
ul { padding-left: 1.3em; }
a { color: var(--info); }
code, pre { font: .9em/1.5 ui-monospace, "DejaVu Sans Mono", monospace; white-space: pre-wrap; }
pre { margin: .4em 0 .9em; padding: .6em .9em; border-radius: 6px; background: var(--sunken); user-select: all; }
section { margin: 1.2em 0; padding: 1.1em 1.3em .7em; background: var(--surface); border: 1px solid var(--border);
  border-left: 4px solid var(--tone); border-radius: 8px; }
.table { margin: .8em 0; overflow-x: auto; background: var(--surface); border: 1px solid var(--border);
  border-radius: 8px; }
table { width: 100%; border-collapse: collapse; font-size: .93em; }
th, td { padding: .35em .75em; text-align: left; vertical-align: baseline; }
th { color: var(--muted); font-weight: 600; }
td { border-top: 1px solid var(--border); }
td.long { overflow-wrap: anywhere; min-width: 9em; }
td.word { white-space: nowrap; }
td.picture { width: 62%; vertical-align: middle; }
svg { display: block; width: 100%; }
.track { fill: var(--sunken); }
.axis, .unwatched { fill: var(--border); }
.mark { fill: var(--tone); }
.muted { color: var(--muted); }
.badge { padding: .05em .6em; border: 1px solid; border-radius: 1em; color: var(--tone); font-size: .85em;
  font-weight: 600; white-space: nowrap; }
h3 .badge { margin-right: .4em; font-size: .75em; vertical-align: .12em; }
.good { --tone: var(--good); }
.info { --tone: var(--info); }
.warning { --tone: var(--warning); }
.critical { --tone: var(--critical); }
.series0 { --tone: var(--series0); }
.series1 { --tone: var(--series1); }
.series2 { --tone: var(--series2); }
.series3 { --tone: var(--series3); }
@page { margin: 14mm; }
@media print {
  :root { color-scheme: light; }
  body { background: none; font-size: 9pt; }
  main { max-width: none; padding: 0; }
  a { color: inherit; text-decoration: none; }
  h2, h3, h4 { break-after: avoid; }
  h3 + p, h3 + p + p { break-after: avoid; }
  tr, pre { break-inside: avoid; }
  td.word { white-space: normal; }
  .table { overflow: visible; }
  th, td { padding: .25em .5em; }
}
)";

} // namespace tidewatch::report
