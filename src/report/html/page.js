// SPDX-License-Identifier: GPL-2.0-or-later
// Sorts a table when one of its titles is chosen, and zooms flame graphs. The page reads the same
// without it.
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

for (const flame of document.querySelectorAll(".flame")) {
	const frames = Array.from(flame.children, (box) => ({
		box,
		x: parseFloat(box.getAttribute("x")),
		width: parseFloat(box.getAttribute("width")),
	}));
	const whole = { x: 0, width: 100 };
	let shown = whole;

	flame.addEventListener("click", (event) => {
		const chosen = frames.find((frame) => frame.box.contains(event.target));
		shown = chosen && chosen !== shown ? chosen : whole;
		const place = (x) => Math.min(Math.max((x - shown.x) / shown.width, 0), 1) * 100;
		for (const { box, x, width } of frames) {
			box.setAttribute("x", `${place(x)}%`);
			box.setAttribute("width", `${place(x + width) - place(x)}%`);
		}
	});
}
