export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f7f7f5; --card: #fff; --text: #1d2127; --muted: #626a75; --line: #dcdfe3;
  --green: #17753c; --red: #c0232c; --orange: #b04a00; --amber: #866000; --blue: #285fb8;
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #121417; --card: #1a1d22; --text: #e4e7eb; --muted: #98a1ad; --line: #31363e;
    --green: #55c47d; --red: #ff7b7f; --orange: #ffa361; --amber: #e0ba4d; --blue: #7fb0ff;
  }
}
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { margin: 0; background: var(--page); color: var(--text); font: 14px/1.5 system-ui, sans-serif; }
main { max-width: 1100px; margin: auto; padding: 24px 16px 64px; overflow-wrap: anywhere; }
h1 { margin: 0 0 16px; font-size: 24px; }
h1 span, h3 span { margin-left: 6px; font-weight: 400; color: var(--muted); }
h2 { margin: 28px 0 8px; font-size: 17px; }
h3 { margin: 20px 0 6px; font-size: 15px; }
p { margin: 8px 0; }
a { color: var(--blue); text-decoration: none; }
code, pre, figcaption, .place, .tool .name { font-family: var(--mono); font-size: 12.5px; }
.muted { color: var(--muted); }
.strict, .fixed { color: var(--green); }
.critical, .unenforced { color: var(--red); }
.high, .open { color: var(--orange); }
.medium, .unresolved { color: var(--amber); }
.low { color: var(--blue); }
.card, .tile, .notice { background: var(--card); border: 1px solid var(--line); border-radius: 8px; }
.scroll { max-height: 440px; overflow: auto; }
.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(110px, 1fr)); gap: 10px; }
.tile { padding: 10px 14px; }
.tile b { display: block; font-size: 24px; white-space: nowrap; }
.notice { margin-top: 16px; padding: 12px 16px; }
.notice h2 { margin: 0; font-size: 15px; }
.notice ul { margin: 4px 0 0; padding-left: 20px; }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 6px 12px; white-space: nowrap; }
th { max-width: 320px; overflow: hidden; text-overflow: ellipsis; text-align: left; font-weight: 500; }
td { text-align: right; }
thead tr { position: sticky; top: 0; background: var(--card); color: var(--muted); font-size: 12px; }
tbody tr, details + details { border-top: 1px solid var(--line); }
.wide { width: 45%; }
.bar { display: block; width: 100%; height: 10px; border-radius: 5px; background: var(--line); fill: currentColor; }
form { position: sticky; top: 0; z-index: 1; display: flex; flex-wrap: wrap; align-items: center; gap: 8px; padding: 8px 0; background: var(--page); }
input, select { max-width: 220px; padding: 6px 8px; border: 1px solid var(--line); border-radius: 6px; background: var(--card); color: inherit; font: inherit; }
output { margin-left: auto; }
.package { scroll-margin-top: 60px; }
summary { display: flex; flex-wrap: wrap; align-items: center; gap: 4px 10px; padding: 7px 12px; cursor: pointer; }
summary::before { content: "▸"; color: var(--muted); }
[open] > summary::before { content: "▾"; }
summary:hover { background: color-mix(in srgb, var(--text) 4%, transparent); }
summary .place { margin-right: auto; }
.name { font-weight: 600; }
.pill { padding: 1px 8px; border-radius: 10px; background: color-mix(in srgb, currentColor 12%, transparent); font-size: 12px; white-space: nowrap; }
.status { min-width: 88px; text-align: center; }
.body { padding: 0 16px 12px 30px; }
.finding { margin: 12px 0; padding-left: 12px; border-left: 2px solid var(--line); }
pre { display: grid; margin: 0; padding: 4px 0; overflow-x: auto; background: var(--page); }
pre + pre { border-top: 1px dashed var(--line); }
pre span { padding-right: 12px; }
pre span::before { content: attr(data-line); display: inline-block; width: 6ch; margin-right: 2ch; text-align: right; color: var(--muted); }
.here { background: color-mix(in srgb, var(--amber) 16%, transparent); }
.added { background: color-mix(in srgb, var(--green) 14%, transparent); }
.removed { background: color-mix(in srgb, var(--red) 14%, transparent); }
.diff { margin: 12px 0; overflow: hidden; border: 1px solid var(--line); border-radius: 6px; }
figcaption { padding: 4px 10px; border-bottom: 1px solid var(--line); }
`;
