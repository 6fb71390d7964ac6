// Sorts a table by a click on a heading. A study's HTML file holds this too, so it imports nothing.
for (const heading of document.querySelectorAll("table.sortable thead th")) {
  heading.querySelector("button").addEventListener("click", () => {
    const body = heading.closest("table").tBodies[0];
    const column = heading.cellIndex;
    const descending = heading.ariaSort ? heading.ariaSort === "ascending" : column > 0;
    const order = (one, other) => (column ? one.dataset.value - other.dataset.value : one.textContent.localeCompare(other.textContent, "en", { numeric: true }));
    body.append(...[...body.rows].sort((one, other) => (descending ? -1 : 1) * order(one.cells[column], other.cells[column])));
    for (const each of heading.parentElement.cells) each.ariaSort = null;
    heading.ariaSort = descending ? "descending" : "ascending";
  });
}
