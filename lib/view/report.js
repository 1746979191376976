// Turns each block of tab-separated text into a table that sorts and searches. Names only ever
// enter the page as text nodes.
"use strict";

const PAGE_ROWS = 25;

function add(parent, tag, text = "", className = "") {
    const element = parent.appendChild(document.createElement(tag));
    element.textContent = text;
    if (className) element.className = className;
    return element;
}

// An upper bound is written "<1e-06", and a significant value ends in "*".
function numberOf(cell) {
    return parseFloat(cell.replace("<", "").replace("Inf", "Infinity"));
}

// Missing values go last in either direction, and ties stay in the order of rank.
function sorted(rows, column, isNumber, sign) {
    const compareText = new Intl.Collator("en", { numeric: true }).compare;
    const keyed = rows.map((row) => {
        const key = isNumber ? numberOf(row.cells[column]) : row.cells[column];
        return { row, key, missing: isNumber ? Number.isNaN(key) : key === "NA" };
    });
    const compare = isNumber ? (a, b) => (a > b) - (a < b) : compareText;
    keyed.sort((a, b) => a.missing - b.missing || sign * compare(a.key, b.key));
    return keyed.map((item) => item.row);
}

// So that "cell cycle" finds REACTOME_CELL_CYCLE.
function fold(text) {
    return text.toLowerCase().replaceAll("_", " ");
}

function addRow(body, cells, columns) {
    const line = add(body, "tr");
    cells.forEach((cell, i) => {
        if (!columns[i].isNumber) add(line, "td", cell, i === 1 ? "name" : "");
        else if (cell.endsWith("*")) add(line, "td", cell.slice(0, -1), "number passed");
        else add(line, "td", cell, "number");
    });
}

function browse(block) {
    const [header, ...lines] = block.querySelector("pre").textContent.split("\n");
    const columns = header.split("\t").map((h) => ({ name: h.slice(1), isNumber: h[0] === "#" }));
    const ranked = lines.map((line) => {
        const cells = line.split("\t");
        return { cells, words: fold(cells.filter((_, i) => !columns[i].isNumber).join("\t")) };
    });
    let rows = ranked;
    let limit = PAGE_ROWS;

    const search = add(block, "input");
    search.type = "search";
    search.placeholder = "Search";
    search.setAttribute("aria-label", "Search the table");
    const count = add(block, "output");
    const table = add(add(block, "div", "", "scroll"), "table");
    const headings = add(add(table, "thead"), "tr");
    const body = add(table, "tbody");
    const more = add(block, "button", "Show more", "more");

    function show() {
        const words = fold(search.value).split(" ").filter(Boolean);
        const found = rows.filter((row) => words.every((word) => row.words.includes(word)));
        body.replaceChildren();
        for (const row of found.slice(0, limit)) addRow(body, row.cells, columns);
        count.textContent = `${body.rows.length} of ${found.length} shown`;
        more.hidden = found.length <= limit;
    }

    columns.forEach((column, i) => {
        const heading = add(headings, "th", "", column.isNumber ? "number" : "");
        add(heading, "button", column.name);
        heading.addEventListener("click", () => {
            const rising = heading.getAttribute("aria-sort") !== "ascending";
            for (const other of headings.cells) other.removeAttribute("aria-sort");
            heading.setAttribute("aria-sort", rising ? "ascending" : "descending");
            rows = sorted(ranked, i, column.isNumber, rising ? 1 : -1);
            show();
        });
    });
    search.addEventListener("input", () => {
        limit = PAGE_ROWS;
        show();
    });
    more.addEventListener("click", () => {
        limit *= 4;
        show();
    });
    show();
}

document.querySelectorAll(".browse").forEach(browse);
