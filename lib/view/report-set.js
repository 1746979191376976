// The view of one set, and the choice between it and the main page.

function fillHoles(template, values, colors) {
    // eslint-disable-next-line no-control-regex
    return template.replace(/([\x01\x02])(\d+);/g, (_, kind, i) => {
        if (kind === "\x02") return colors[values[i]];
        return colors && values[i] === 255 ? -999 : values[i]; // a missing value leaves the figure
    });
}

function addFigure(parent, set, shared, [template, places], [values, marks]) {
    const figure = add(parent, "figure");
    figure.innerHTML = fillHoles(textOf(template), values, textOf(shared[0]).split(" "));
    const svg = figure.firstElementChild;
    const tenths = new DataView(places.buffer, places.byteOffset);
    for (const member of places.length ? membersOf(set) : []) {
        const at = 4 * (member.gene + (member.isNegative ? genes.length : 0));
        const place = [tenths.getUint16(at) / 10, tenths.getUint16(at + 2) / 10];
        svg.insertAdjacentHTML("beforeend", fillHoles(textOf(shared[1]), place));
        svg.lastElementChild.firstElementChild.textContent = genes[member.gene];
    }
    svg.insertAdjacentHTML("beforeend", textOf(marks));
}

async function addDetails(parent, set) {
    const blocks = document.querySelectorAll(".details");
    const size = Number(blocks[0].dataset.sets);
    const block = blocks[Math.floor(set.number / size)];
    if (!block) {
        add(parent, "h3", set.label);
        add(
            parent,
            "p",
            columns
                .map((column, i) => `${column.name}: ${set.rows[0][i].text}`)
                .slice(2)
                .join("; "),
        );
        add(
            parent,
            "p",
            "The page had no room for this set's figures. gsa-plot draws them.",
            "aside",
        );
        return;
    }
    const [shared, fields] = await Promise.all(
        [document.getElementById("figures"), block].map(unpack),
    );
    const stride = shared.length - 1;
    const own = fields.slice((set.number % size) * stride).slice(0, stride);
    parent.insertAdjacentHTML("beforeend", textOf(own[0]));
    const figures = add(parent, "div", "", "figures");
    for (let i = 1; i < stride; i += 2)
        if (own[i + 1].length) addFigure(figures, set, shared, shared.slice(i + 1), own.slice(i));
}

function addContrasts(parent, set) {
    if (set.rows.length < 2) return;
    add(parent, "h3", "Its contrasts");
    const table = add(add(parent, "div", "", "scroll"), "table");
    const shown = [...columns.keys()].filter((i) => columns[i].varies);
    const headings = add(add(table, "thead"), "tr");
    for (const i of shown) add(headings, "th", columns[i].name, columns[i].isText ? "text" : "");
    const body = add(table, "tbody");
    for (const row of set.rows) {
        const line = add(body, "tr");
        for (const i of shown) addCell(line, row[i], columns[i]);
    }
}

function addMembers(parent, set) {
    const members = membersOf(set);
    if (!members.length) return;
    add(parent, "h3", `Its ${counted(members.length, "gene")}`);
    const signs = members.some((member) => member.isNegative) ? " (−) has a negative weight." : "";
    add(parent, "p", `The leading genes are marked, and come first.${signs}`, "aside");
    const names = add(parent, "p", "", "members");
    for (const member of [...members].sort((a, b) => b.isDriver - a.isDriver)) {
        const name = genes[member.gene];
        addLink(names, member.isNegative ? `${name}(−)` : name, { q: name }).classList.toggle(
            "driver",
            member.isDriver,
        );
        names.append(" ");
    }
}

// By the cosine of their members, as set-collapse measures it.
function addSimilar(parent, set) {
    const own = new Set(membersOf(set).map((member) => member.gene));
    const similar = sets
        .map((other) => ({
            other,
            shared: membersOf(other).filter((member) => own.has(member.gene)).length,
        }))
        .filter(({ other, shared }) => other !== set && shared > 1)
        .sort(
            (a, b) =>
                b.shared ** 2 / b.other.members.length - a.shared ** 2 / a.other.members.length,
        );
    if (!own.size) return;
    add(parent, "h3", "Similar sets");
    const items = add(
        parent,
        similar.length ? "ul" : "p",
        similar.length ? "" : "None shares two of its genes.",
    );
    for (const { other, shared } of similar.slice(0, SIMILAR_SETS)) {
        const item = add(items, "li");
        addLink(item, other.label, { set: other.name });
        const isCalled = other.rows[0].some((cell, i) => columns[i].claim && cell.passed);
        const note = ` shares ${shared} of its ${other.members.length} genes`;
        add(item, "small", isCalled ? `${note}; significant` : note);
    }
}

async function showSet(name) {
    const view = document.createElement("div");
    Object.assign(add(add(view, "p", "", "back"), "a", "← All sets"), { href: list.address });
    const set = sets.find((each) => each.name === name);
    if (set) {
        await addDetails(view, set);
        addContrasts(view, set);
        addSimilar(view, set);
        addMembers(view, set);
    } else {
        const left = dropped.find((each) => each.name === name);
        add(view, "h3", left ? left.label : name);
        add(view, "p", left ? left.why : "These results have no set of that name.");
    }
    enliven(view);
    if (address().get("set") === name)
        document.getElementById("opened").replaceChildren(...view.childNodes);
}

function addJumpBox(parent) {
    const box = Object.assign(add(parent, "input"), {
        autocomplete: "off",
        ariaLabel: "Go to a set or gene",
    });
    box.placeholder = "Set or gene, then Enter";
    box.addEventListener("change", () => {
        location.hash = new URLSearchParams({ q: box.value });
        box.value = "";
    });
}

// The browser itself restores the scroll of an entry that it has shown, which then has a state.
function route() {
    const name = address().get("set");
    document.querySelector("main").hidden = name !== null;
    document.getElementById("opened").hidden = name === null;
    if (name === null) {
        showTable();
    } else {
        showSet(name);
    }
    if (history.state) return;
    history.replaceState({}, "");
    const target = document.getElementById(
        location.hash.includes("=") ? "all" : location.hash.slice(1),
    );
    if (name !== null) scrollTo(0, 0);
    else if (target) target.scrollIntoView();
}

for (const card of document.querySelectorAll(".card")) {
    const title = card.querySelector("h3").firstChild;
    title.replaceWith(addLink(card, title.textContent, { set: card.id.slice("set=".length) }));
}
addJumpBox(document.querySelector("nav"));
enliven(document.querySelector("main"));
addEventListener("popstate", route);
addEventListener("beforeprint", () => showTable(Infinity));
addEventListener("afterprint", () => showTable());
route();
