// SPDX-License-Identifier: GPL-2.0-or-later
// Sorts a table when one of its titles is chosen. The page reads the same without it.
"use strict";

const collator = new Intl.Collator(undefined, { numeric: true });

function sortBy(title) {
	const numeric = title.classList.contains("number");
	const before = title.getAttribute("aria-sort");
	const descending = before ? before === "ascending" : numeric;
	const body = title.closest("table").tBodies[0];

	const rows = Array.from(body.rows, (row) => {
		const cell = row.cells[title.cellIndex];
		const key = numeric ? parseFloat(cell.dataset.value) : cell.textContent;
		return { row, key, absent: numeric ? Number.isNaN(key) : !key };
	});
	rows.sort((a, b) => {
		if (a.absent || b.absent)
			return a.absent - b.absent;
		const order = numeric ? a.key - b.key : collator.compare(a.key, b.key);
		return descending ? -order : order;
	});
	body.append(...rows.map((item) => item.row));

	for (const other of title.parentElement.cells)
		other.removeAttribute("aria-sort");
	title.setAttribute("aria-sort", descending ? "descending" : "ascending");
}

for (const title of document.querySelectorAll("th[data-sortable]")) {
	const button = document.createElement("button");
	button.append(...title.childNodes);
	title.append(button);
	title.addEventListener("click", () => sortBy(title));
}
