// The table of sets. The address holds the whole view, so that Back and reload keep it.

function address() {
    return new URLSearchParams(location.hash.slice(1));
}

function passes(row, view) {
    const show = view.get("show");
    const claims = columns.filter((column, i) => column.claim && row[i].passed);
    if (show === "dropped" || (show === "significant" && !claims.length)) return false;
    if (show === "not significant" && claims.length) return false;
    return columns.every(
        (column, i) =>
            (column.claim !== show || row[i].passed) &&
            (!column.filter || !view.get(column.filter) || view.get(column.filter) === row[i].text),
    );
}

// An upper bound is written "<1e-06". Missing values go last, and ties keep their rank.
function sortRows(rows, number, sign) {
    const compareText = new Intl.Collator("en", { numeric: true }).compare;
    const { isText } = columns[number];
    for (const row of rows) {
        const { text } = row.cells[number];
        row.key = isText ? text : parseFloat(text.replace("<", "").replace("Inf", "Infinity"));
        row.isMissing = isText ? text === "" : Number.isNaN(row.key);
    }
    const compare = isText ? compareText : (a, b) => (a > b) - (a < b);
    rows.sort((a, b) => a.isMissing - b.isMissing || sign * compare(a.key, b.key));
}

function chosenRows(view) {
    const found = search((view.get("q") || "").trim());
    const rows = found.sets
        .map((set) => ({ set, cells: set.rows.find((row) => passes(row, view)) }))
        .filter((row) => row.cells);
    if (view.get("contrast")) sortRows(rows, 0, 1);
    const sorted = columns.findIndex((column) => column.name === view.get("sort"));
    if (sorted >= 0) sortRows(rows, sorted, view.get("order") === "descending" ? -1 : 1);
    return { found, rows };
}

function changeView(changes) {
    const view = new URLSearchParams([...address()].filter(([, value]) => value));
    for (const [key, value] of Object.entries({ rows: "", ...changes })) {
        if (value) view.set(key, value);
        else view.delete(key);
    }
    history.replaceState({}, "", `#${view.toString() || "all"}`);
    showTable();
}

function addMenu(parent, key, anything, choices) {
    const menu = add(parent, "select");
    Object.assign(menu, { name: key, autocomplete: "off", ariaLabel: key });
    menu.append(new Option(anything, ""), ...choices.map((choice) => new Option(choice, choice)));
    menu.addEventListener("change", () => changeView({ [key]: menu.value }));
}

function addControls(parent) {
    const box = add(parent, "input");
    Object.assign(box, { type: "search", name: "q", autocomplete: "off", ariaLabel: "Search" });
    box.placeholder = genes.length ? "Search for a set or a gene" : "Search for a set";
    box.addEventListener("input", () => changeView({ q: box.value }));
    const claims = columns.map((column) => column.claim).filter(Boolean);
    addMenu(parent, "show", "all sets", [
        "significant",
        ...(claims.length > 1 ? claims : []),
        "not significant",
        ...(dropped.length ? ["dropped"] : []),
    ]);
    columns.forEach((column, i) => {
        if (!column.filter) return;
        const values = new Set(sets.flatMap((set) => set.rows.map((row) => row[i].text)));
        const choices = column.names || [...values].filter(Boolean).sort();
        addMenu(parent, column.filter, `${column.name}: any`, choices);
    });
    addButton(parent, "Save table", saveTable);
}

function buildTable(block) {
    addControls(add(block, "div", "", "controls"));
    const count = add(block, "output");
    const table = add(add(block, "div", "", "scroll"), "table", "", tableClass);
    const headings = add(add(table, "thead"), "tr");
    for (const column of columns) {
        const heading = add(headings, "th", "", column.isText ? "text" : "");
        const sort = () => {
            const order = heading.ariaSort === "ascending" ? "descending" : "";
            changeView({ sort: column.name, order });
        };
        allowBreaks(addButton(heading, column.name, sort));
        allowBreaks(add(heading, "span", column.name));
    }
    const body = add(table, "tbody");
    const left = add(block, "ul");
    const more = addButton(
        block,
        "Show more",
        () => changeView({ rows: 4 * (address().get("rows") || PAGE_ROWS) }),
        "more",
    );
    return { block, count, table, headings, body, left, more, address: "#all" };
}

const list = buildTable(document.getElementById("table"));

function addCell(line, { text, passed }, column) {
    add(line, "td", text, column.isText ? "text" : "").classList.toggle("passed", Boolean(passed));
}

function addRow({ set, cells }, found) {
    const line = add(list.body, "tr");
    cells.forEach((cell, i) => {
        if (i !== 1) {
            addCell(line, cell, columns[i]);
            return;
        }
        const heading = add(line, "th");
        addLink(heading, set.label, { set: set.name });
        if (set.about) add(heading, "small", set.about);
        const member = found.gene >= 0 && membersOf(set).find((each) => each.gene === found.gene);
        if (member && member.isDriver)
            add(heading, "small", `${genes[found.gene]} is a leading gene`);
    });
}

function showTable(limit = Number(address().get("rows")) || PAGE_ROWS) {
    const view = address();
    const { found, rows } = chosenRows(view);
    if (!view.has("set")) list.address = location.hash.includes("=") ? location.hash : "#all";
    for (const control of list.block.querySelectorAll("[name]"))
        if (control.value !== (view.get(control.name) || ""))
            control.value = view.get(control.name) || "";
    columns.forEach((column, i) => {
        list.headings.cells[i].ariaSort =
            column.name === view.get("sort") ? view.get("order") || "ascending" : null;
    });
    list.body.replaceChildren();
    for (const row of rows.slice(0, limit)) addRow(row, found);
    list.table.hidden = !rows.length;

    const left = view.get("q") || view.get("show") === "dropped" ? found.dropped : [];
    list.left.replaceChildren();
    for (const set of left.slice(0, limit)) add(list.left, "li", `${set.label}. ${set.why}`);
    const shown = rows.length > limit ? `The first ${limit} of ` : "";
    list.count.textContent =
        `${shown}${counted(rows.length, "set")}` +
        `${left.length ? `, and ${left.length} left out` : ""}. ${found.note}`;
    list.more.hidden = Math.max(rows.length, left.length) <= limit;
}

// Saving

function download(blob, name, extension) {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(blob);
    link.download = `${name.replace(/[^\p{L}\p{N}]+/gu, "_").slice(0, 80)}.${extension}`;
    link.click();
}

// A spreadsheet takes text that starts with = + - or @ for a formula, unless a quote comes first.
function safeText(text) {
    const guarded = /^[\s"]*[=+\-@]/.test(text) ? `'${text}` : text;
    return /[",;]/.test(guarded) ? `"${guarded.replaceAll('"', '""')}"` : guarded;
}

function saveTable() {
    const lines = [[...columns.map((column) => column.name), "description"].map(safeText)];
    for (const { set, cells } of chosenRows(address()).rows) {
        const texts = cells.map(({ text }, i) =>
            columns[i].isText ? safeText(i === 1 ? set.name : text) : text,
        );
        const about = set.label === set.name ? set.about : set.label.slice(0, -set.name.length - 3);
        lines.push([...texts, safeText(about)]);
    }
    const text = lines.map((line) => `${line.join("\t")}\n`).join("");
    download(new Blob([text], { type: "text/tab-separated-values" }), "sets", "tsv");
}

async function saveFigure(figure, format) {
    const svg = [...figure.querySelectorAll("svg")]
        .find((each) => each.getClientRects().length)
        .cloneNode(true);
    for (const link of svg.querySelectorAll("a")) link.replaceWith(...link.childNodes);
    const name = (svg.querySelector(":scope > title") || { textContent: address().get("set") })
        .textContent;
    const text = new XMLSerializer().serializeToString(svg);
    if (format === "svg") {
        download(new Blob([text], { type: "image/svg+xml" }), name, format);
        return;
    }
    const image = new Image();
    image.src = `data:image/svg+xml,${encodeURIComponent(text)}`;
    await image.decode();
    const canvas = document.createElement("canvas");
    Object.assign(canvas, { width: 3 * image.width, height: 3 * image.height }); // about 300 dpi
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    canvas.toBlob((blob) => download(blob, name, format));
}

// Gives the figures their buttons, and links each gene to the sets that hold it.
function enliven(root) {
    for (const figure of root.querySelectorAll("figure")) {
        const buttons = add(figure, "div", "", "save");
        for (const format of ["svg", "png"])
            addButton(buttons, `Save ${format.toUpperCase()}`, () => saveFigure(figure, format));
    }
    root.querySelectorAll(":is(p, li, td) > a").forEach(allowBreaks);
    for (const gene of genes.length ? root.querySelectorAll("var") : []) {
        const name = gene.textContent;
        gene.textContent = "";
        addLink(gene, name, { q: name });
    }
}
