/** The page's filters. Nothing from a report is ever put into this text. */
export const SCRIPT = `
const form = document.getElementById("filters");

function applyFilters() {
  const want = Object.fromEntries(new FormData(form));
  const search = want.search.trim().toLowerCase();
  const fits = (element, key) => !want[key] || element.dataset[key] === want[key];
  const isFiltered = Boolean(search || want.status || want.severity || want.rule);

  for (const section of document.querySelectorAll(".package")) {
    const rows = [...section.querySelectorAll(".row")];
    for (const row of rows) {
      const findings = [...row.querySelectorAll(".finding")];
      for (const finding of findings) finding.hidden = !fits(finding, "severity") || !fits(finding, "rule");
      row.hidden =
        !fits(section, "package") ||
        !fits(row, "status") ||
        !row.dataset.search.toLowerCase().includes(search) ||
        (Boolean(want.severity || want.rule) && findings.every((finding) => finding.hidden));
    }
    section.hidden = !fits(section, "package") || (isFiltered && rows.every((row) => row.hidden));
  }
  const all = document.querySelectorAll(".tool").length;
  const shown = document.querySelectorAll(".tool:not([hidden])").length;
  document.getElementById("shown").value = (shown < all ? shown + " of " : "") + all + (all === 1 ? " tool" : " tools");
}

if (form) {
  form.addEventListener("input", applyFilters);
  form.addEventListener("submit", (event) => event.preventDefault());
  // A link must not lead to a package that the filters hide.
  document.getElementById("coverage").addEventListener("click", (event) => {
    if (!event.target.hash || !document.querySelector(event.target.hash).hidden) return;
    form.reset();
    applyFilters();
  });
  addEventListener("pageshow", applyFilters);
}
`;
